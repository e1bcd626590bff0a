import { holm } from '../../stats/holm.js'
import { differences, pairCases, type PairedCase } from '../../stats/matrix.js'
import { sum } from '../../stats/moments.js'
import { COLLAPSE_SHARE, collapseP, eitherP, MEAN_SHARE, meanDropP } from '../../stats/regression.js'
import { reversed, shuffleCases } from '../../stats/shuffle.js'
import { type Match, type MatchedCase, totals } from './match.js'

/** The chance that a harmless change is blocked, for the whole project. Each of its baselines has an equal part. */
export const FALSE_ALARMS = 0.05
/** Cells with unchanged requests can only show noise or drift, so they get this share of the level. */
const DRIFT_SHARE = 0.1

export interface CellTest {
  pMean: number
  pCollapse: number
  pAdjusted: number
  /** The test that blocks, with erred trials left out. */
  blockedBy: 'mean' | 'collapse' | null
  /** `blockedBy` would be otherwise if erred trials counted as 0, or as 1. */
  hangsOnErrors: boolean
  /** Collapse would block, but the eval asked for a warning. */
  collapseWarning: boolean
  improved: boolean
  /** The p of the mean at which this cell blocks when no other does. */
  meanLevel: number
}

interface Options {
  seed: number
  onCollapse: 'block' | 'warn'
  level?: number
  /** Further trials of a case, beyond the cell's own. */
  more?(this: void, match: Match, row: MatchedCase): (number | null)[]
}

interface PValues {
  pMean: number
  pCollapse: number
  pRise: number
}

/** Tests an eval's cells together on the trials at hand, so that its chance of a false alarm does not grow with its size. */
export function testCells(matches: readonly Match[], options: Options): Map<Match, CellTest> {
  const { level = FALSE_ALARMS } = options
  const changed = matches.filter((match) => match.requestsChanged)
  const unchanged = matches.filter((match) => !match.requestsChanged)
  return new Map([...testFamily(changed, level, options), ...testFamily(unchanged, DRIFT_SHARE * level, options)])
}

export function pairedTotals(match: Match, errorsAs: 0 | 1 | null = null, more?: Options['more']): PairedCase[] {
  const { before, after } = totals(match, errorsAs)
  return pairCases(before, more ? after.map((trials, row) => [...trials, ...more(match, match.cases[row]!)]) : after)
}

function testFamily(family: Match[], rate: number, { seed, onCollapse, more }: Options): [Match, CellTest][] {
  const adjust = (cells: PValues[], counted = onCollapse): number[] =>
    holm(cells.map(({ pMean, pCollapse }) => eitherP(pMean, counted === 'block' ? pCollapse : COLLAPSE_SHARE)))
  const measured = family.map((match) => pValues(pairedTotals(match, null, more), seed))
  const erred = family.map(hasErrors)
  const withErrorsAs = (value: 0 | 1): number[] =>
    adjust(
      family.map((match, index) => (erred[index] ? pValues(pairedTotals(match, value, more), seed) : measured[index]!)),
    )
  const adjusted = adjust(measured)
  const alternatives = [withErrorsAs(0), withErrorsAs(1)]
  const withCollapse = adjust(measured, 'block')
  const rises = holm(measured.map(({ pRise }) => pRise / MEAN_SHARE))
  return family.map((match, index) => {
    const { pMean, pCollapse } = measured[index]!
    const blocked = adjusted[index]! <= rate
    const meanLevel = (MEAN_SHARE * rate) / family.length
    const byMean = onCollapse === 'warn' || pMean <= meanLevel || pMean / MEAN_SHARE <= pCollapse / COLLAPSE_SHARE
    const test: CellTest = {
      pMean,
      pCollapse,
      pAdjusted: adjusted[index]!,
      blockedBy: blocked ? (byMean ? 'mean' : 'collapse') : null,
      hangsOnErrors: alternatives.some((other) => other[index]! <= rate !== blocked),
      collapseWarning: !blocked && withCollapse[index]! <= rate,
      improved: rises[index]! <= rate,
      meanLevel,
    }
    return [match, test]
  })
}

function pValues(pairs: PairedCase[], seed: number): PValues {
  const gaps = differences(pairs)
  // Most cells of most runs are the baseline's own replies, from the cache.
  if (gaps.every((gap) => gap === 0)) return { pMean: 1, pCollapse: 1, pRise: 1 }
  const cases = shuffleCases(pairs)
  const pRise = sum(gaps) > 0 ? meanDropP(cases.map(reversed), seed) : 1
  return { pMean: meanDropP(cases, seed), pCollapse: collapseP(cases, seed), pRise }
}

function hasErrors({ cases }: Match): boolean {
  return cases.some(({ before, after, criteria }) =>
    criteria.some((name) => before.scores[name]!.includes(null) || after.scores[name]!.includes(null)),
  )
}
