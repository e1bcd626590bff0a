import { AsyncLocalStorage } from 'node:async_hooks'
import type { Grade } from '../graders/grade.js'

/** What a matcher can do with the `trial` block that it is called in. */
export interface RunningBlock {
  /** Counts one assertion. The block scores its lowest. */
  record(grade: Grade): void
  /** Keeps the block open until the promise settles, awaited or not. A rejection is the block's. */
  track(pending: Promise<unknown>): void
}

/** Blocks overlap, and Vitest's own `this.task` cannot tell them apart. */
export const runningBlock = new AsyncLocalStorage<RunningBlock>()
