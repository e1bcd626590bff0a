import type { LoadedEval } from './load-eval.js'

/** Notes that a bare `vitest` left out a part of this eval, so that what stays open is skipped and does not fail. */
export function leaveUnpaid(loaded: LoadedEval, hint: string): void {
  loaded.isUnpaid = true
  loaded.link.host.tell('hint', hint)
  loaded.link.host.tell('unpaid', loaded.plan.name)
}
