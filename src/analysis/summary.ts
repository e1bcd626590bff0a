import type { Decision } from '../core/records.js'
import type { Spending } from '../core/run-data.js'
import type { Interval } from '../stats/matrix.js'
import type { CellSummary } from './cells/summary.js'
import type { AbSummary } from './edits/summary.js'
import type { JudgeAgreement, PairwiseJudge, PairwiseResult } from './judges/summary.js'
import type { Regression } from './regression/regression.js'
import type { StatusReason } from './status.js'

export type * from './edits/summary.js'
export type * from './cells/summary.js'
export type * from './judges/summary.js'
export type { Decision, Regression }

/** `summary.json`. It holds no times, and nothing in it depends on the order in which replies arrived. */
export interface Summary {
  formatVersion: 1
  id: string
  status: 'passed' | 'failed' | 'incomplete'
  /** Why the status is not `passed`: failures first. */
  reasons: StatusReason[]
  /** Candidates' and judges' calls together. */
  requests: { sent: number; cached: number }
  spending: { candidate: Spending; judge: Spending }
  /** Why the run ended early. */
  stopped: string | null
  /** Faults outside any trial, such as an eval file that does not load. */
  problems: string[]
  warnings: string[]
  /** By file, then name. */
  evals: EvalSummary[]
}

export interface EvalSummary {
  name: string
  file: string
  prompts: string[]
  models: { name: string; simulated: boolean; trials: number }[]
  /** In the order of each cell's `cases`. */
  cases: { id: string; category: string | null; tags: string[] }[]
  criteria: CriterionSummary[]
  /** What narrowed the eval; `null` when it is whole. */
  filter: string | null
  shard: { index: number; count: number } | null
  maxErrorRate: number
  /** Model by model, then prompt by prompt. */
  cells: CellSummary[]
  /** Every pair of prompts on each model, `a` being the earlier in `prompts`. */
  comparisons: Comparison[]
  /** One for each model. */
  verdicts: Verdict[]
  /** Only under `promptbench ab` and `explain`. */
  ab?: AbSummary
  /** `null` unless several prompts have scores on several models. */
  acrossModels: AcrossModels | null
  /** The cells that no other matches or betters in all of score, cost and latency, best score first. */
  pareto: { prompt: string; model: string }[]
  /** Whether any gate, baseline or required criterion can fail this eval. */
  gated: boolean
  gates: GateSummary[]
  /** Where the baseline was read; `null` without one. */
  baseline: string | null
  regressions: Regression[]
  /** Shares of the criteria's weight over all graded replies. They add up to 1. */
  weightShares: CellSummary['weightShares']
  pairwise: PairwiseResult[]
  pairwiseJudges: PairwiseJudge[]
  judgeAgreement: JudgeAgreement[]
  /** What to know before trusting the scores, worded once for all reporters. */
  caveats: Caveat[]
  /** Raised while the eval ran. */
  warnings: string[]
  spending: { candidate: Spending; judge: Spending }
}

export interface CriterionSummary {
  name: string
  weight: number
  required: boolean
  /** `judge` when a judge was asked, or would have been, for any reply. */
  source: 'code' | 'judge' | 'labels'
  /** The judge models that scored it. */
  judges: { model: string; simulated: boolean }[]
}

export interface Comparison {
  model: string
  a: string
  b: string
  /** b − a, over the cases scored in both. */
  diff: Interval
  p: number
  /** Holm's, over this model's pairs. */
  pAdjusted: number
  /** The better prompt when `pAdjusted` is at most 0.05. `null` is "cannot tell". */
  better: string | null
  /** The smallest difference that this comparison could have found. */
  mde: number
  /** How many cases were scored in both. */
  cases: number
  /** b − a for one trial; `null` when the measure is unknown. */
  tokens: Interval | null
  costUsd: Interval | null
  latencyMs: Interval | null
  /** The two-sided test within cases, which speaks of these cases only. Made only below six cases. */
  pOnTheseCases: number | null
}

export interface Verdict {
  model: string
  winner: string | null
  /** The verdict in a sentence or two. */
  reason: string
  /**
   * `these-cases`: the leader is better on these cases, which are too few to generalise.
   * `undecided`: the data are not all there. `single`: there is no rival.
   */
  kind: 'winner' | 'cannot-tell' | 'these-cases' | 'undecided' | 'single'
  /** The prompt with the highest mean, which alone proves nothing. */
  leader: string | null
  /** The winner alone, or else the leader and those not clearly behind it, best first. */
  contenders: string[]
  /** Those that the leader beats at p ≤ 0.05, uncorrected and however errors count, best first. */
  behind: string[]
  /** Of several contenders; `null` when a price is unknown or they cost the same. */
  cheapest: string | null
  /** The leader's mean less the runner-up's, over the cases scored in both. */
  gap: number | null
  /** The smallest difference between the leader and the runner-up that the run could have found. */
  mde: number | null
  /** How many cases the leader was scored on, and the trials planned for each. */
  cases: number
  trials: number
  /** It rests on scores that lack some criteria. */
  partial: boolean
  /** Set when the criteria that need no judge or label give another winner, or none. */
  deterministic: { winner: string | null; reason: string } | null
}

export interface AcrossModels {
  /** Each model's prompts by mean score, best first. */
  rankings: { model: string; prompts: string[] }[]
  /** `changes` only when no prompt is a contender on every model; `same` only when one wins on all. */
  best: 'same' | 'changes' | 'cannot-tell'
  reason: string
}

export interface GateSummary {
  name: string
  model: string
  status: Decision
  reason: string
}

export interface Caveat {
  kind:
    | 'simulated'
    | 'filtered'
    | 'shard'
    | 'not-run'
    | 'errors'
    | 'pending'
    | 'unjudged'
    | 'unscored'
    | 'outcomes'
    | 'judged'
    | 'judge-decides'
    | 'judge-is-candidate'
    | 'judge-biased'
    | 'ungated'
  /** A `warning` could change a conclusion. A `note` says what the numbers are. */
  level: 'warning' | 'note'
  message: string
}
