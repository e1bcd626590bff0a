import type { EvalPlan } from '../../core/plan.js'
import { countTrials, exceedsErrorRate, whyNoGate } from '../cells/completeness.js'
import type { Match } from './match.js'
import { listing, quotedList } from './wording.js'
import type { CellScores } from '../cells/scores.js'
import { counted } from '../wording.js'

const FEWEST_IN_COMMON = 0.8

/** Why a cell's data cannot decide a gate. */
export function whyUndecided(plan: EvalPlan, cell: CellScores): string | null {
  const trials = countTrials(cell)
  const reason = whyNoGate(plan, [trials])
  if (reason !== null || !exceedsErrorRate(trials.errors, trials.planned, plan)) return reason
  return `${trials.errors} of ${counted(trials.planned, 'trial')} erred, more than maxErrorRate (${plan.maxErrorRate}) allows.`
}

/** Why the baseline no longer fits a cell. Passing here would let a rename escape the gate. */
export function whyStale({ cases, baselineCases, otherCases, otherCriteria }: Match): string | null {
  if (otherCriteria.missing.length > 0) {
    return `The baseline is stale: it has scores for ${quotedList(otherCriteria.missing)}, which the eval no longer checks.`
  }
  if (cases.length >= FEWEST_IN_COMMON * baselineCases) return null
  return [
    `The baseline is stale: the eval has only ${cases.length} of its ${counted(baselineCases, 'case')} unchanged, and ${FEWEST_IN_COMMON * 100}% are needed.`,
    ...listing('Edited', otherCases.edited),
    ...listing('Removed', otherCases.removed),
  ].join(' ')
}
