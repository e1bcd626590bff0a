import type { AbRequest } from '../ab/plan.js'
import type { EvalSummary } from '../analysis/summary.js'
import type { Call, CallResult } from '../broker/call.js'
import type { PlannedCall } from '../broker/estimate.js'
import type { Failure } from '../providers/failure.js'
import type { ModelSpec } from '../providers/model.js'
import type { Completion } from '../providers/provider.js'
import type { EvalPlan } from '../store/plan.js'
import type { JournalRecord } from '../store/records.js'
import type { EvalData } from '../store/run-data.js'
import type { RunOptions } from './options.js'

/** Set in the threads of our pool, and the key of the message in which a thread hands over its port. */
export const POOL_MARK = '__PROMPTBENCH_POOL__'

/** What a worker needs to know about the run. */
export interface Settings {
  root: string
  /** Absolute path of the model registry. */
  registry: string
  options: RunOptions
  /** The options that outrank an eval's own. */
  overrides: Partial<RunOptions>
  /** False in a bare `vitest`, which must not spend money. */
  mayPay: boolean
  shard: { index: number; count: number } | null
  isCi: boolean
  isUi: boolean
  ab?: AbRequest
}

export interface Preparation {
  /** Reasons not to run the eval, all of them the user's to mend. */
  faults: string[]
  /** The stored runs that are being graded again do not hold this eval. */
  skip: boolean
  hasBaseline: boolean
}

/** What a worker can ask of the main process. A `model` is the number under which it was defined. */
export interface HostApi {
  settings(): Settings
  /** The files that an eval file read, for watch mode. */
  depends(file: string, paths: string[]): void
  /** The values of PROMPTS and CASES that found something in an eval. */
  matched(values: string[]): void
  hint(message: string): void
  /** A bare `vitest` left out a part of this eval, which is no failure. */
  unpaid(name: string): void
  /** Takes the keys out of a text that the user's code had a hand in, before it is shown. */
  scrub(text: string): string
  defineModel(model: number, spec: ModelSpec): void
  prepare(plan: EvalPlan, models: number[]): Promise<Preparation>
  estimate(name: string, model: number, calls: PlannedCall[]): Promise<void>
  begin(name: string, narrowing: Pick<EvalPlan, 'filter' | 'selected' | 'pairs'>): void
  /** `local` is the number under which the worker will make the attempts itself. */
  call(model: number, call: Call, local?: number): Promise<CallResult>
  discard(key: string): void
  record(record: JournalRecord): void
  /** After the last trial. The data come back only if gates need them. */
  conclude(name: string): { summary: EvalSummary; data: EvalData | undefined }
  /** Answers once everything before it has arrived. */
  sync(): void
}

/** What the main process can ask of a worker. */
export interface WorkerApi {
  attempt(
    local: number,
  ): Promise<{ headers?: Record<string, string> } & ({ completion: Completion } | { failure: Failure })>
  abort(local: number): void
}
