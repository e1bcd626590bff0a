import { AsyncLocalStorage } from 'node:async_hooks'
import type { Grade, LabelGrade } from '../../graders/grade.js'
import type { Judge } from '../judges/judge.js'
import type { JudgeExtras } from '../judges/panel.js'

/** What a matcher can do with the `trial` block that it is called in. */
export interface RunningBlock {
  /** Counts one assertion. The block scores its lowest. */
  record(grade: LabelGrade): void
  /** Keeps the block open until the promise settles, awaited or not. A rejection is the block's. */
  track(pending: Promise<unknown>): void
  /** Asks a judge about a reply, as it is to be shown. The wait is not on the block's time. */
  consult(judge: Judge, reply: string, extras?: JudgeExtras): Promise<Grade>
}

/** Blocks overlap, and Vitest's own `this.task` cannot tell them apart. */
export const runningBlock = new AsyncLocalStorage<RunningBlock>()

/** A custom matcher's failure is not named `AssertionError`, but has these fields. */
export function isAssertionFailure(error: unknown): error is Error {
  return error instanceof Error && (error.name === 'AssertionError' || ('actual' in error && 'expected' in error))
}

/** What `expect` gave. An arrow function returns its last one, which is no score, and throws when asked for one. */
export const chains = new WeakSet<object>()
