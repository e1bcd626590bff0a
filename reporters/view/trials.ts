import { listed, UNKNOWN } from '../../src/analysis/wording.js'

export const TRIAL_STATES = { error: 'error', pending: 'awaits a label', 'not-run': 'not run', unjudged: 'judge off' }
export const TRIAL_OUTCOMES = { refused: 'refused', truncated: 'cut off', filtered: 'filtered' }

/** Two decimals, without rounding a miss up to full marks. */
export function shortScore(score: number | null): string {
  if (score === null) return UNKNOWN
  return (score < 1 - 1e-9 ? Math.min(score, 0.99) : score).toFixed(2)
}

/** `Trial 2`, `Trials 1, 3 and 4`, or `Trials 1, 2, 3, 5, 6 and 9 more`. The numbers count from 0. */
export function trialsTitle(numbers: readonly number[]): string {
  return `Trial${numbers.length > 1 ? 's' : ''} ${listed(numbers.map((number) => String(number + 1)))}`
}
