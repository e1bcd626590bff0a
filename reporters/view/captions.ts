import type { Regression, Verdict } from '../../src/analysis/summary.js'

// The Markdown and the HTML report share these words. The file runs in the browser, so it imports only types.

export const CAPTIONS = {
  use: 'Tokens are means for one reply. Half the replies came within p50, and 99 in 100 within p99. Costs are at list price, cached or not.',
  stability:
    'A trial passes when it scores 1. A case is flaky when its trials disagree. pass@k is the chance that any of k trials passes, and pass^k that all do.',
  pairedUse: 'The first prompt less the second, for one trial, with 95% intervals.',
  ranking: 'Prompts by mean score on each model. Rank alone proves nothing: neighbours may be too close to tell apart.',
  judged: 'These criteria are scored by a model or by labels, and not by code.',
  pairwise:
    'Each pair of replies is judged in both orders, and a choice that changes with the order is a tie. Intervals are 95%.',
  bias: 'A sound judge makes the same choice in both orders. A small p means that it leans to one place, or to one length.',
  agreement:
    'How often the judge and the labels agree on pass or fail. Kappa is 0 for agreement by chance and 1 for full agreement.',
}

export const STATUS_TITLES = { passed: 'Passed', failed: 'Failed', incomplete: 'Incomplete' }

const CHANGES: Record<Regression['kind'], string> = {
  drop: 'dropped',
  collapse: 'cases collapsed',
  drift: 'drifted',
  'grading-changed': 'grading changed',
  stale: 'stale baseline',
  held: 'held',
  improved: 'improved',
  'not-measured': 'not measured',
  new: 'new',
  undecided: 'undecided',
}

export function changeTitle({ kind, accepted }: Regression): string {
  return accepted ? `${CHANGES[kind]}, accepted` : CHANGES[kind]
}

export function verdictTitle({ kind, winner, leader }: Verdict): string {
  if (kind === 'winner') return `${winner} wins`
  if (kind === 'these-cases') return `${leader} leads on these cases`
  if (kind === 'single') return leader ?? 'No scores'
  return kind === 'undecided' ? 'Undecided' : 'No clear winner'
}
