import { pairCases, valuesOf } from '../../stats/matrix.js'
import { gateMde, trialsToHalve } from '../../stats/mde.js'
import { mean } from '../../stats/moments.js'
import { effectInterval } from '../../stats/within-case.js'
import { criterionScores, totals, type Match } from './match.js'
import type { Change } from './result.js'
import type { CellTest } from './tests.js'
import { ROUNDING } from '../cells/sample.js'

export function describeChange(match: Match, { pMean, pCollapse, pAdjusted, meanLevel }: CellTest): Change {
  const { before, after } = totals(match, null)
  const pairs = match.cases
    .map(({ id }, row) => ({ id, a: valuesOf(before[row]!), b: valuesOf(after[row]!) }))
    .filter(({ a, b }) => a.length > 0 && b.length > 0)
  const cases = pairs.map(({ id, a, b }) => ({ id, before: mean(a), after: mean(b) }))
  const passes = (score: number): boolean => score >= 1 - ROUNDING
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
    regressedCases: cases
      .filter((row) => row.after < row.before - ROUNDING)
      .sort((x, y) => x.after - x.before - (y.after - y.before)),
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
