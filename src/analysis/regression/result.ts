import type { Decision } from '../../core/records.js'
import type { Interval } from '../../stats/matrix.js'
import type { Confirmation } from './confirmation.js'

/** How one cell stands against the baseline. */
export interface Regression {
  prompt: string
  model: string
  status: Decision
  /** The whole finding, in plain words. */
  reason: string
  /** The start of `reason`, without criteria, cases or warnings, and what it advises. */
  brief: { finding: string; advice: string | null }
  /** The baseline's cell, when it has another name: the same one `renamed`, or one that this `replaced`. */
  predecessor: { prompt: string; model: string; kinship: 'renamed' | 'replaced' } | null
  /** `null` unless its requests changed. */
  confirmation: Confirmation | null
  /** Ids of the cases that were added or edited since the baseline, so that nothing guards them yet. */
  unguardedCases: string[]
  /**
   * Failing: `drop` (of the mean) and `collapse` (of single cases) after a change, `drift` without one,
   * `grading-changed`, and `stale` when the baseline no longer fits the eval.
   * Passing: `held`, `improved`, `not-measured` (every reply came from the cache), `new` (not in the baseline), and
   * `unconfirmed` (it looked worse, and that was not proven).
   */
  kind:
    | 'drop'
    | 'collapse'
    | 'drift'
    | 'grading-changed'
    | 'stale'
    | 'held'
    | 'improved'
    | 'not-measured'
    | 'new'
    | 'unconfirmed'
    | 'undecided'
  /** It would have failed, and passes under `-u` or ACCEPT_BASELINE. `kind` still says what was found. */
  accepted: boolean
  /** `null` when nothing was compared. */
  change: Change | null
  /** What to know even of a pass, such as cases that broke. `reason` ends with these. */
  warnings: string[]
}

/** What moved, over the cases and criteria that the run and the baseline share, under the baseline's weights. */
export interface Change {
  before: number
  after: number
  /** after − before, with a 95% interval for these very cases. */
  diff: Interval
  cases: number
  /** False when the same requests were sent, so that only noise or drift can show. */
  requestsChanged: boolean
  pMean: number
  pCollapse: number
  /** Of both tests on the trials at hand, with Holm's correction over the cells that share this one's false-alarm rate. */
  pAdjusted: number
  /** The smallest drop that would be caught four times in five, at the corrected threshold. */
  mde: number
  /** The trials a case, in the run and the baseline, that would halve `mde`. */
  trialsToHalve: number
  /** Largest drop first. */
  fallenCriteria: { name: string; diff: Interval }[]
  /** Largest drop first. */
  regressedCases: { id: string; before: number; after: number }[]
  /** Ids of the cases that had full marks in every trial, and now have them in none. */
  collapsedCases: string[]
  /** Ids of the cases that a block rests on, the surest first. Empty for a pass. */
  brokenCases: string[]
  /** The baseline's template and today's, when it kept one and they differ. */
  edit: { before: string; after: string } | null
  /** One of `brokenCases`, with excerpts of a reply from each side where the run has them, and why the new one fell short. */
  example: { case: string; before: string | null; after: string | null; reason: string } | null
}
