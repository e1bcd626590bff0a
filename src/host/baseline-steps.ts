import { relative } from 'node:path'
import { scoreEval } from '../analysis/cells/scores.js'
import { type Recording, toBaseline, whyNoBaseline } from '../analysis/regression/record.js'
import { FALSE_ALARMS } from '../analysis/regression/tests.js'
import type { Baseline } from '../core/baseline.js'
import type { EvalPlan } from '../core/plan.js'
import type { Settings } from '../core/protocol.js'
import type { BaselineChoice } from '../core/records.js'
import type { EvalData } from '../core/run-data.js'
import { baselinePath, readBaseline, writeBaseline } from '../store/baselines.js'
import type { LiveRun } from './live-run.js'
import type { Session } from './session.js'

export interface Baselines {
  /** The baseline that the eval is compared with, and the settings of that comparison. */
  choice: BaselineChoice | null
  /** The working tree's, which `-u` replaces. */
  own?: Baseline
}

/** The ref's baseline where it has one, so that a change cannot pass by rewriting its own. */
export async function chooseBaseline(session: Session, plan: EvalPlan): Promise<Baselines> {
  const {
    settings: { root, options },
    isUpdating,
  } = session
  const atRef = options.baselineRef === undefined ? null : await readBaseline({ root, plan, ref: options.baselineRef })
  const refDecides = atRef !== null && !options.acceptBaseline
  // `-u` is also the way to replace a baseline that a merge conflict has broken.
  const own =
    refDecides && !isUpdating
      ? null
      : await readBaseline({ root, plan }).catch((error: unknown) => {
          if (isUpdating && !String(error).includes('formatVersion')) return null
          throw error
        })
  const chosen = refDecides ? atRef : atRef ? { ...atRef, accepted: own?.baseline } : own
  if (!chosen) return { choice: null }
  const whyNoConfirm = isUpdating && !refDecides ? 'a new baseline is being recorded' : whyNotConfirming(session, plan)
  // Every worker and shard counts the same baselines, so each works out the same level by itself.
  const level = FALSE_ALARMS / Math.max(1, (await session.baselines()).length)
  return { choice: { ...chosen, level, ...(whyNoConfirm ? { whyNoConfirm } : { confirms: true }) }, own: own?.baseline }
}

function whyNotConfirming(
  { settings: { options, overrides }, job, driver }: Session,
  plan: EvalPlan,
): string | undefined {
  if (overrides.noConfirm ?? !(plan.confirm ?? !options.noConfirm)) return 'confirming is off'
  if (job.kind === 'merge' && !job.confirms) return '`merge` buys nothing without --confirm'
  return driver.isWatching ? 'watch mode buys nothing extra' : undefined
}

/** Does what `-u` asks, or fails the run with the reason why not. */
export function updateBaseline(
  run: LiveRun,
  { root, options }: Settings,
  data: EvalData,
  recording: Omit<Recording, 'isAnew'>,
): string | undefined {
  const { plan, baseline: before } = data
  const refusal = whyNoBaseline(scoreEval(data))
  if (refusal) {
    run.record({ type: 'problem', message: `The baseline of "${plan.name}" was not updated: ${refusal}` })
    return undefined
  }
  const baseline = toBaseline(data, { ...recording, isAnew: options.force })
  const source = relative(root, baselinePath(root, plan))
  writeBaseline(root, plan, baseline)
  if (before && (options.baselineRef === undefined || options.acceptBaseline)) {
    run.record({ type: 'baseline', eval: plan.name, choice: { ...before, accepted: baseline } })
  } else if (!before) {
    run.record({ type: 'baseline', eval: plan.name, choice: { baseline, source } })
  }
  return `Wrote the baseline ${source}. Commit it.`
}
