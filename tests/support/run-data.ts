import type { EvalPlan, PlannedCase, PlannedCriterion } from '../../src/core/plan.js'
import type { CriterionResult, JournalRecord, PairRecord, ReplyFacts, TrialId } from '../../src/core/records.js'
import { applyRecord, emptyRun, type EvalData, type RunData } from '../../src/core/run-data.js'

/** A trial's place in the plan. `row` is its case's index. */
export type Place = TrialId & { row: number }

/** A bare number scores a criterion. `judged` is a score from a judge. */
export type Grade = number | { judged: number; by?: string } | 'error' | 'pending' | 'unjudged'

export interface EvalSpec {
  prompts?: string[]
  models?: string[]
  cases?: number
  trials?: number
  criteria?: (Partial<PlannedCriterion> & { name: string })[]
  plan?: Partial<EvalPlan>
  testCase?: (row: number) => Partial<PlannedCase>
  /** Of each criterion. */
  grade: (place: Place, criterion: string) => Grade
  /** `'error'` is a trial that got no reply. */
  reply?: (place: Place) => Partial<ReplyFacts> | 'error' | 'not-run'
  /** A pairwise judge's choices in both orders, for each of `plan.pairs`. */
  choose?: (place: Place, judge: string) => (Pick<PairRecord, 'inOrder' | 'swapped'> & Partial<PairRecord>) | undefined
}

/** The journal of one eval, whose cases are `c0`, `c1` and so on. */
export function recordsOf(spec: EvalSpec): JournalRecord[] {
  const plan = planOf(spec)
  const placesOf = (prompt: string): Place[] =>
    plan.models.flatMap(({ name: model, trials }) =>
      plan.cases.flatMap(({ id }, row) =>
        Array.from({ length: trials }, (_, trial) => ({ eval: plan.name, prompt, model, case: id, trial, row })),
      ),
    )
  const trials = plan.prompts.flatMap(({ name }) => placesOf(name)).flatMap((place) => trialOf(spec, plan, place))
  const pairs = plan.pairs.flatMap((pair) =>
    placesOf(pair.a).flatMap((place): JournalRecord[] => {
      const choices = spec.choose?.(place, pair.judge)
      const judgeModel = { model: 'judge-model', simulated: false }
      return choices
        ? [{ type: 'pair', ...place, ...pair, judgeModel, reasons: [], lengths: { a: 9, b: 9 }, ...choices }]
        : []
    }),
  )
  return [{ type: 'plan', plan }, ...trials, ...pairs]
}

export function runOf(...records: (JournalRecord | JournalRecord[])[]): RunData {
  const run = emptyRun('run-1')
  for (const record of records.flat()) applyRecord(run, record)
  return run
}

export function evalOf(spec: EvalSpec, ...more: JournalRecord[]): EvalData {
  return [...runOf(recordsOf(spec), more).evals.values()][0]!
}

export function replyHash({ prompt, model, case: id, trial }: Omit<TrialId, 'eval'>): string {
  return `${prompt}/${model}/${id}/${trial}`
}

export function planOf(spec: Omit<EvalSpec, 'grade'>): EvalPlan {
  const { prompts = ['a', 'b'], models = ['m'], cases = 20, trials = 1, criteria = [{ name: 'right' }] } = spec
  return {
    name: 'demo',
    file: 'evals/demo.eval.ts',
    seed: 1,
    prompts: prompts.map((name) => ({ name, hash: name, source: name })),
    models: models.map((name) => ({ name, id: name, endpoint: 'test', settings: {}, simulated: false, trials })),
    cases: Array.from({ length: cases }, (_, row) => ({
      id: `c${row}`,
      hash: `h${row}`,
      input: row,
      tags: [],
      ...spec.testCase?.(row),
    })),
    criteria: criteria.map((criterion) => ({
      weight: 1,
      required: false,
      manual: false,
      skippedCases: [],
      ...criterion,
    })),
    gates: [],
    pairs: [],
    maxErrorRate: 0,
    onCollapse: 'block',
    runsCode: false,
    modelsReplaced: false,
    filter: null,
    ...spec.plan,
  }
}

function trialOf(spec: EvalSpec, plan: EvalPlan, place: Place): JournalRecord[] {
  const facts = spec.reply?.(place)
  if (facts === 'not-run') return []
  if (facts === 'error')
    return [{ type: 'trial', ...place, state: 'error', reason: `HTTP 503 (request req_${place.row})` }]
  const usage = {
    inputTokens: 80,
    cachedTokens: 0,
    cacheWriteTokens: 0,
    outputTokens: 20,
    reasoningTokens: 0,
    totalTokens: 100,
  }
  const reply: ReplyFacts = {
    hash: replyHash(place),
    requestHash: place.prompt,
    outcome: 'answered',
    usage,
    latencyMs: 200,
    costUsd: 0.001,
    cached: false,
    ...facts,
  }
  const criteria = plan.criteria
    .filter(({ skippedCases }) => !skippedCases.includes(place.case))
    .map(({ name }) => resultOf(name, spec.grade(place, name)))
  return [{ type: 'trial', ...place, state: 'graded', reply, criteria }]
}

function resultOf(name: string, grade: Grade): CriterionResult {
  if (grade === 'error') return { name, state: 'error', reason: 'The block threw.' }
  if (typeof grade === 'string') return { name, state: grade }
  if (typeof grade === 'number') return { name, state: 'scored', score: grade, reason: grade < 1 ? 'It is wrong.' : '' }
  return {
    name,
    state: 'scored',
    score: grade.judged,
    reason: '',
    judge: { model: grade.by ?? 'judge-model', simulated: false },
  }
}
