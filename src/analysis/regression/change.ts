import type { Baseline } from '../../core/baseline.js'
import type { TrialRecord } from '../../core/records.js'
import { type EvalData, trialKey } from '../../core/run-data.js'
import { pairCases, valuesOf } from '../../stats/matrix.js'
import { gateMde, trialsToHalve } from '../../stats/mde.js'
import { mean, ROUNDING } from '../../stats/moments.js'
import { effectInterval } from '../../stats/within-case.js'
import type { Inquiry } from './confirmation.js'
import { extraTrials, firstFreshTrial, furtherTrials, ownTrialCount, type Suspect, totalOf } from './extra.js'
import { criterionScores, type Match, totals } from './match.js'
import type { Change } from './result.js'
import { templateOf } from './snapshot.js'
import type { CellTest } from './tests.js'

/** A drop that gets past the screen is nearly always confirmed, so the gate misses what a test at about this p would. */
const SCREEN_LEVEL = 0.07
/** In a fall of the whole cell, a case that fell by less than this share of the worst one's drop may only have wobbled. */
const BROKEN_SHARE = 0.5

export interface Grounds {
  test: CellTest
  inquiry: Inquiry | undefined
  isBlocked: boolean
}

export function describeChange(
  data: EvalData,
  baseline: Baseline,
  match: Match,
  { test, inquiry, isBlocked }: Grounds,
): Change {
  const { pMean, pCollapse, pAdjusted } = test
  const isConfirmable =
    inquiry && ['screen', 'confirm'].includes(inquiry.method) && !data.plan.runsCode && baseline.formatVersion > 1
  const meanLevel = isConfirmable ? SCREEN_LEVEL : test.meanLevel
  const { before, after } = totals(match, null)
  const pairs = match.cases
    .map(({ id }, row) => ({ id, a: valuesOf(before[row]!), b: valuesOf(after[row]!) }))
    .filter(({ a, b }) => a.length > 0 && b.length > 0)
  const cases = pairs.map(({ id, a, b }) => ({ id, before: mean(a), after: mean(b) }))
  const passes = (score: number): boolean => score >= 1 - ROUNDING
  const regressedCases = cases
    .filter((row) => row.after < row.before - ROUNDING)
    .sort((x, y) => x.after - x.before - (y.after - y.before))
  const brokenCases = isBlocked ? brokenAmong(regressedCases, inquiry) : []
  const [was, now] = [
    templateOf(baseline, match.stored),
    data.plan.prompts.find(({ name }) => name === match.cell.prompt)!.source,
  ]
  return {
    before: mean(cases.map((row) => row.before)),
    after: mean(cases.map((row) => row.after)),
    diff: effectInterval(pairs),
    cases: pairs.length,
    requestsChanged: match.requestsChanged,
    pMean,
    pCollapse,
    pAdjusted,
    mde: gateMde(pairs, meanLevel),
    trialsToHalve: trialsToHalve(pairs, meanLevel),
    fallenCriteria: fallenCriteria(match),
    regressedCases,
    brokenCases,
    edit: was === undefined || was === now || /^\(function \w+\)$/.test(now) ? null : { before: was, after: now },
    example: exampleOf(data, match, brokenCases[0], inquiry?.blocked),
    collapsedCases: pairs.filter(({ a, b }) => a.every(passes) && !b.some(passes)).map(({ id }) => id),
  }
}

function fallenCriteria(match: Match): Change['fallenCriteria'] {
  return [...match.weights.keys()]
    .flatMap((name) => {
      const { before, after } = criterionScores(match, name)
      const pairs = pairCases(before, after)
      return pairs.length > 0 ? [{ name, diff: effectInterval(pairs) }] : []
    })
    .filter(({ diff }) => diff.mean < -ROUNDING)
    .sort((x, y) => x.diff.mean - y.diff.mean)
}

function brokenAmong(fallen: Change['regressedCases'], inquiry: Inquiry | undefined): string[] {
  const proven = inquiry?.blocked?.case
  if (proven !== undefined) return [proven, ...(inquiry?.suspects.cases ?? [])]
  const dropOf = ({ before, after }: Change['regressedCases'][number]): number => before - after
  return fallen.filter((row) => dropOf(row) >= BROKEN_SHARE * dropOf(fallen[0]!)).map(({ id }) => id)
}

/** The old side's best reply beside the new side's worst. */
function exampleOf(
  data: EvalData,
  match: Match,
  id: string | undefined,
  blocked: Suspect | undefined,
): Change['example'] {
  const row = match.cases.find((one) => one.id === id)
  if (!row) return null
  const ranked = (records: TrialRecord[]): (TrialRecord & { state: 'graded' })[] =>
    records
      .filter((record) => record.state === 'graded')
      .sort((a, b) => (totalOf(match, row, a) ?? 1) - (totalOf(match, row, b) ?? 1))
  const fresh = (side: 'old' | 'new'): TrialRecord[] =>
    blocked ? extraTrials(data, match, side, row.id, firstFreshTrial(blocked)) : []
  const own = Array.from(
    { length: ownTrialCount(row) },
    (_, trial) => data.trials.get(trialKey({ ...match.cell, case: row.id, trial })) ?? [],
  )
  const [worst] = ranked([...fresh('new'), ...furtherTrials(data, match, row), ...own.flat()])
  const excerptOf = (record: TrialRecord | undefined): string | null =>
    (record && data.excerpts.get(trialKey(record))) ?? null
  const reasons = worst?.criteria.flatMap((result) =>
    result.state === 'scored' && result.score < 1 ? result.reason : [],
  )
  return {
    case: row.id,
    before: excerptOf(ranked(fresh('old')).at(-1)),
    after: excerptOf(worst),
    reason: reasons?.[0] ?? '',
  }
}
