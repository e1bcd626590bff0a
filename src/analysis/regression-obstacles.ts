import type { EvalPlan } from '../store/plan.js'
import type { Match } from './regression-match.js'
import { count, listing, quoted } from './regression-wording.js'
import type { CellScores, TrialScore } from './scores.js'

const FEWEST_IN_COMMON = 0.8

/** Why a cell's data cannot decide a gate. */
export function whyIncomplete(plan: EvalPlan, cell: CellScores): string | null {
  if (plan.shard) return 'A shard holds only some of the cases. `promptbench merge` decides.'
  if (plan.filter !== null)
    return `The run was filtered (${plan.filter}). Run the whole eval to compare it with its baseline.`
  const trials = cell.cases.flatMap((row) => row.trials)
  const inState = (state: TrialScore['state']): number => trials.filter((trial) => trial.state === state).length
  const ofAll = `of ${count(trials.length, 'trial')}`
  if (inState('not-run') > 0) return `The run is incomplete: ${inState('not-run')} ${ofAll} did not run.`
  if (inState('pending') > 0) return `Labels are pending for ${inState('pending')} ${ofAll}.`
  if (inState('error') / trials.length > plan.maxErrorRate) {
    return `${inState('error')} ${ofAll} erred, more than maxErrorRate (${plan.maxErrorRate}) allows.`
  }
  return null
}

/** Why the baseline no longer fits a cell. Passing here would let a rename escape the gate. */
export function whyStale({ cases, baselineCases, otherCases, otherCriteria }: Match): string | null {
  if (otherCriteria.missing.length > 0) {
    return `The baseline is stale: it has scores for ${quoted(otherCriteria.missing)}, which the eval no longer checks.`
  }
  if (cases.length >= FEWEST_IN_COMMON * baselineCases) return null
  return [
    `The baseline is stale: the eval has only ${cases.length} of its ${count(baselineCases, 'case')} unchanged, and ${FEWEST_IN_COMMON * 100}% are needed.`,
    ...listing('Edited', otherCases.edited),
    ...listing('Removed', otherCases.removed),
  ].join(' ')
}
