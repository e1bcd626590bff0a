import { toBaseline } from '../../src/analysis/regression/record.js'
import { judgeRegressions, type Regression } from '../../src/analysis/regression/regression.js'
import { scoreEval } from '../../src/analysis/cells/scores.js'
import { hash } from '../../src/core/hash.js'
import type { Baseline } from '../../src/core/baseline.js'
import type { EvalPlan } from '../../src/core/plan.js'
import type { CriterionResult, TrialId, TrialRecord } from '../../src/core/records.js'
import { applyRecord, emptyRun, type EvalData } from '../../src/core/run-data.js'
import { planOf } from './run-data.js'

type Spot = Omit<TrialId, 'eval'> & { row: number; criterion: string }

export interface RunSpec {
  prompts?: string[]
  models?: string[]
  cases?: string[]
  /** Names and weights. */
  criteria?: Record<string, number>
  trials?: number
  score?: (spot: Spot) => number | 'error' | 'pending' | 'unjudged' | 'no reply' | 'not run'
  /** The prompts whose requests differ from those of a run without this. */
  reworded?: string[]
  /** Runs with the same sample have the same replies. */
  sample?: string
  cached?: boolean
  judged?: boolean
  edit?: (plan: EvalPlan) => void
}

export const caseIds = (count: number): string[] => Array.from({ length: count }, (_, index) => `c${index}`)

export function run(spec: RunSpec = {}): EvalData {
  const { prompts = ['plain'], models = ['m'], cases = caseIds(20), criteria = { right: 1 }, trials = 5 } = spec
  const plan = planOf({
    prompts,
    models,
    trials,
    cases: cases.length,
    testCase: (row) => ({ id: cases[row], hash: hash(cases[row]), input: {} }),
    criteria: Object.entries(criteria).map(([name, weight]) => ({ name, weight })),
    plan: { name: 'refunds', file: 'evals/refunds.eval.ts', seed: 0 },
  })
  spec.edit?.(plan)
  const data = emptyRun('test')
  applyRecord(data, { type: 'plan', plan })
  for (const [prompt, model] of prompts.flatMap((name) => models.map((other) => [name, other] as const))) {
    for (const id of cases) {
      for (let trial = 0; trial < trials; trial++) {
        const record = trialRecord(spec, plan, { eval: plan.name, prompt, model, case: id, trial })
        if (record) applyRecord(data, record)
      }
    }
  }
  return data.evals.get(plan.name)!
}

function trialRecord(spec: RunSpec, plan: EvalPlan, id: TrialId): TrialRecord | null {
  const criteria: CriterionResult[] = []
  for (const { name } of plan.criteria.filter(({ skippedCases }) => !skippedCases.includes(id.case))) {
    const score = spec.score?.({ ...id, row: Number(id.case.slice(1)), criterion: name }) ?? 1
    if (score === 'not run') return null
    if (score === 'no reply') return { ...id, type: 'trial', state: 'error', reason: 'HTTP 500' }
    const judge = spec.judged ? { model: 'judge', simulated: false } : undefined
    criteria.push(
      typeof score === 'number'
        ? { name, state: 'scored', score, reason: '', judge }
        : { name, state: score, reason: '' },
    )
  }
  const reply = {
    hash: hash([spec.sample ?? 'first', id]),
    requestHash: hash([id.prompt, id.case, spec.reworded?.includes(id.prompt) ?? false]),
    outcome: 'answered' as const,
    usage: null,
    latencyMs: null,
    costUsd: null,
    cached: spec.cached ?? false,
  }
  return { ...id, type: 'trial', state: 'graded', reply, criteria }
}

export function baselineOf(spec: RunSpec = {}, earlier?: Baseline): Baseline {
  return toBaseline(run(spec), { earlier })
}

/** By default the run rewords the prompt `plain`, and has new replies. */
export function judge(
  baseline: Baseline,
  spec: RunSpec,
  choice: { accepted?: Baseline; source?: string } = {},
): Regression[] {
  const data = run({ sample: 'second', reworded: ['plain'], ...spec })
  data.baseline = { baseline, source: 'evals/__baselines__/refunds.json', ...choice }
  return judgeRegressions(data, scoreEval(data))
}
