import { compare } from '../../stats/compare.js'
import { holm } from '../../stats/holm.js'
import { countPaired } from '../../stats/matrix.js'
import { measureDifference } from '../../stats/measures.js'
import { withinCase } from '../../stats/within-case.js'
import type { EvalPlan } from '../../core/plan.js'
import type { AnalyzedCell } from '../cells/cell.js'
import { whyIncomplete } from '../cells/completeness.js'
import { FEWEST_CASES, LEVEL, survivesErrors } from '../cells/sample.js'
import { measureMatrix } from '../cells/scores.js'
import { type Matrix } from '../../stats/matrix.js'
import type { Comparison } from '../summary.js'

type MeasuredCell = AnalyzedCell & Record<'tokens' | 'costUsd' | 'latencyMs', Matrix>

/** Every pair of one model's cells that have a scored case in common. */
export function compareCells(plan: EvalPlan, cells: readonly AnalyzedCell[]): Comparison[] {
  const { seed } = plan
  const measured = cells.length > 1 ? cells.map(withMeasures) : []
  const pairs = measured
    .flatMap((a, index) => measured.slice(index + 1).map((b) => ({ a, b })))
    .map(({ a, b }) => ({ a, b, cases: countPaired(a.sample.scores, b.sample.scores) }))
    .filter(({ cases }) => cases > 0)
    .map((pair) => ({ ...pair, ...compare(pair.a.sample.scores, pair.b.sample.scores, { seed }) }))
  const adjusted = holm(pairs.map(({ p }) => p))

  return pairs.map(({ a, b, cases, diff, p, mde }, index) => {
    const pAdjusted = adjusted[index]!
    const [ahead, behind] = diff.mean > 0 ? [b, a] : [a, b]
    const isClear =
      pAdjusted <= LEVEL &&
      whyIncomplete(plan, [a.summary.trials, b.summary.trials]) === null &&
      survivesErrors(ahead.sample, behind.sample, seed)
    return {
      model: a.summary.model,
      a: a.summary.prompt,
      b: b.summary.prompt,
      diff,
      p,
      pAdjusted,
      better: isClear ? ahead.summary.prompt : null,
      mde,
      cases,
      tokens: measureDifference(a.tokens, b.tokens, { seed }),
      costUsd: measureDifference(a.costUsd, b.costUsd, { seed }),
      latencyMs: measureDifference(a.latencyMs, b.latencyMs, { seed }),
      pOnTheseCases: cases < FEWEST_CASES ? withinCase([{ a: a.sample.scores, b: b.sample.scores }], { seed }).p : null,
    }
  })
}

function withMeasures(cell: AnalyzedCell): MeasuredCell {
  return {
    ...cell,
    tokens: measureMatrix(cell.scores, (reply) => reply.usage?.totalTokens ?? null),
    costUsd: measureMatrix(cell.scores, (reply) => reply.costUsd),
    latencyMs: measureMatrix(cell.scores, (reply) => reply.latencyMs),
  }
}
