import type { Interval } from '../../stats/matrix.js'

/** What a pairwise judge made of two prompts. A choice that changes with the order is a tie. */
export interface PairwiseResult {
  judge: string
  model: string
  a: string
  b: string
  /** Pairs of replies. `errors` had no usable verdict in one order or both; `missing` were never judged. */
  counts: { aWins: number; ties: number; bWins: number; errors: number; missing: number }
  /** Rates with intervals over cases; `null` when no pair has a verdict. */
  aWins: Interval | null
  ties: Interval | null
  bWins: Interval | null
  /** b's win rate less a's. */
  diff: Interval | null
  p: number | null
  /** `null` is "cannot tell", or that the data are not all there. */
  preferred: string | null
  reason: string
  simulated: boolean
  /** The judge was off, so no pair was to be judged. */
  off: boolean
}

/** Whether a pairwise judge looks at the replies or at their places. */
export interface PairwiseJudge {
  judge: string
  /** The model that judged. */
  model: string
  simulated: boolean
  /** Pairs with a verdict in both orders. */
  pairs: number
  errors: number
  /** Why the first of those had no verdict. */
  firstError: string | null
  /** Pairs with the same choice in both orders, and their share of `pairs`. */
  consistent: number
  consistency: number | null
  /** Pairs in which it chose by place both times. */
  alwaysFirst: number
  alwaysSecond: number
  /** (alwaysFirst − alwaysSecond) / pairs, with the exact two-sided test of the one count against the other. */
  positionLean: { share: number; p: number }
  /** Of the pairs of unequal length that had a winner, how many went to each. Longer can truly be better. */
  lengthLean: { longer: number; shorter: number; p: number }
  /** Its lean to a place is both significant and large enough to matter. */
  biased: boolean
}

/** A judged criterion against labels for the same replies, each taken as a pass from 0.5 up. */
export interface JudgeAgreement {
  criterion: string
  /** The judge models. */
  judge: string
  /** Who gave the labels. */
  source: 'person' | 'model'
  /** Distinct replies that have both a verdict and a label. */
  replies: number
  agreement: number
  /** Cohen's; `null` when both sides always gave the one same answer. */
  kappa: number | null
}
