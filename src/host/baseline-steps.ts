import { relative } from 'node:path'
import { scoreEval } from '../analysis/cells/scores.js'
import { whyNoBaseline } from '../analysis/regression/fitness.js'
import { toBaseline } from '../analysis/regression/regression.js'
import type { EvalPlan } from '../core/plan.js'
import type { Settings } from '../core/protocol.js'
import type { BaselineChoice } from '../core/records.js'
import type { EvalData } from '../core/run-data.js'
import { baselinePath, readBaseline, writeBaseline } from '../store/baselines.js'
import type { LiveRun } from './live-run.js'

/** The ref's baseline where it has one, so that a change cannot pass by rewriting its own. */
export async function chooseBaseline(
  { root, options }: Settings,
  plan: EvalPlan,
  isUpdating: boolean,
): Promise<BaselineChoice | null> {
  const atRef = options.baselineRef === undefined ? null : await readBaseline({ root, plan, ref: options.baselineRef })
  if (atRef && !options.acceptBaseline) return atRef
  // `-u` is also the way to replace a baseline that a merge conflict has broken.
  const own = await readBaseline({ root, plan }).catch((error: unknown) => {
    if (isUpdating && !String(error).includes('formatVersion')) return null
    throw error
  })
  return atRef ? { ...atRef, accepted: own?.baseline } : own
}

/** Does what `-u` asks, or fails the run with the reason why not. */
export function updateBaseline(run: LiveRun, { root, options }: Settings, data: EvalData): string | undefined {
  const { plan, baseline: before } = data
  const scores = scoreEval(data)
  const refusal = whyNoBaseline(scores)
  if (refusal) {
    run.record({ type: 'problem', message: `The baseline of "${plan.name}" was not updated: ${refusal}` })
    return undefined
  }
  const baseline = toBaseline(data, scores)
  const source = relative(root, baselinePath(root, plan))
  writeBaseline(root, plan, baseline)
  if (before && (options.baselineRef === undefined || options.acceptBaseline)) {
    run.record({ type: 'baseline', eval: plan.name, choice: { ...before, accepted: baseline } })
  } else if (!before) {
    run.record({ type: 'baseline', eval: plan.name, choice: { baseline, source } })
  }
  return `Wrote the baseline ${source}. Commit it.`
}
