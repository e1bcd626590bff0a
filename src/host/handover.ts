import { setImmediate } from 'node:timers/promises'
import type { Answer } from '../core/records.js'

const LONG_REPLY = 250_000

/** Hands a worker its long stored replies one at a time. A disk is so quick that all that it asked for would pile up. */
export class Handover {
  /** Set while one is on its way, when no other should be read. */
  pending: Promise<void> | undefined

  constructor(private readonly catchUp: () => Promise<void>) {}

  readonly note = ({ text }: Answer): void => {
    if (text.length < LONG_REPLY) return
    // The reply is posted first. A worker that has gone is reported where it was lost.
    this.pending ??= setImmediate()
      .then(this.catchUp)
      .catch(() => {})
      .finally(() => (this.pending = undefined))
  }
}
