import type { EvalPlan } from '../../core/plan.js'
import { countTrials, exceedsErrorRate, whyNoGate } from '../cells/completeness.js'
import type { CellScores } from '../cells/scores.js'
import { counted } from '../wording.js'
import type { Match } from './match.js'
import { pairedTotals } from './tests.js'
import { listing, quotedList } from './wording.js'

const FEWEST_IN_COMMON = 0.8

/** Why a cell cannot be compared with its baseline. */
export function whyUncompared(plan: EvalPlan, match: Match): { kind: 'undecided' | 'stale'; text: string } | null {
  const incomplete = whyUndecided(plan, match.cell)
  if (incomplete) return { kind: 'undecided', text: incomplete }
  const stale = whyStale(match)
  if (stale) return { kind: 'stale', text: stale }
  if (pairedTotals(match).length > 0) return null
  const why = match.otherCriteria.unjudged.length > 0 ? ', since judges are off (NO_JUDGE)' : ''
  return { kind: 'undecided', text: `No case has a score in both the run and the baseline${why}.` }
}

function whyUndecided(plan: EvalPlan, cell: CellScores): string | null {
  if (cell.cases.some((row) => row.trials.length === 0))
    return 'The run stopped early, before this cell had met every case.'
  const trials = countTrials(cell)
  const reason = whyNoGate(plan, [trials])
  if (reason !== null || !exceedsErrorRate(trials.errors, trials.planned, plan)) return reason
  return `${trials.errors} of ${counted(trials.planned, 'trial')} erred, more than maxErrorRate (${plan.maxErrorRate}) allows.`
}

/** Why the baseline no longer fits a cell. Passing here would let a rename escape the gate. */
function whyStale({ cases, baselineCases, otherCases, otherCriteria }: Match): string | null {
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
