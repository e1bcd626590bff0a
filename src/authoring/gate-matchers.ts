import { expect } from 'vitest'
import {
  beats,
  costAtMost,
  type GateResult,
  noWorseThan,
  preferredTo,
  respondsWithin,
  scoreAtLeast,
  type Selection,
} from '../analysis/gates.js'
import { plain } from '../plain-text.js'
import { type PromptResults, selectionOf } from './prompt-results.js'

declare global {
  namespace Chai {
    interface Assertion {
      /** In a gate: the mean score is at least this. With `{ on: 'low' }`, the lower end of its interval is. */
      toScoreAtLeast(score: number, options?: { on?: 'mean' | 'low' }): void
      /** In a gate: this prompt is clearly better than the other. "Cannot tell" fails. */
      toBeat(other: PromptResults): void
      /** In a gate: the data rule out that this prompt is more than `margin` worse than the other. */
      toBeNoWorseThan(other: PromptResults, options: { margin: number }): void
      /** In a gate: a trial costs at most these dollars at list price, or with `{ per: 'total' }` all trials do. */
      toCostAtMost(usd: number, options?: { per?: 'trial' | 'total' }): void
      /** In a gate: a percentile of the latency, the 95th by default, is at most these milliseconds. */
      toRespondWithin(ms: number, options?: { percentile?: number }): void
      /** In a gate: a pairwise judge clearly prefers this prompt's replies to the other's. */
      toBePreferredTo(other: PromptResults, options?: { judge?: string }): void
    }
  }
}

/** What the matchers of the running gate found. Gates run one at a time. */
export const findings: GateResult[] = []

type Decide = (selection: Selection, ...args: never[]) => GateResult

const LIMITS: Record<string, Decide> = {
  toScoreAtLeast: scoreAtLeast,
  toCostAtMost: costAtMost,
  toRespondWithin: respondsWithin,
}
const PAIRED: Record<string, Decide> = { toBeat: beats, toBeNoWorseThan: noWorseThan, toBePreferredTo: preferredTo }

export function installGateMatchers(): void {
  for (const [name, decide] of Object.entries({ ...LIMITS, ...PAIRED })) {
    expect.extend({
      [name](received: unknown, first: unknown, ...rest: unknown[]) {
        const isNot = Boolean(this.isNot)
        const args = [name in PAIRED ? selectionOf(first, name) : first, ...rest] as never[]
        const result = decide(selectionOf(received, name), ...args)
        findings.push(result)
        // An undecided matcher lets the gate go on, since a later one may still fail it outright.
        const holds = result.status === 'undecided' || (result.negatable && (result.status === 'passed') !== isNot)
        const negation = isNot && result.negatable ? 'Expected the opposite: ' : ''
        return { pass: holds !== isNot, message: () => plain(negation + result.reason) }
      },
    })
  }
}
