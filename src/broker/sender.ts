import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Failure, failureOf, ProviderError } from '../core/failure.js'
import type { Completion } from '../core/messages.js'
import { estimateTokens, requestBytes } from '../providers/tokens.js'
import type { Answer } from '../core/records.js'
import type { CallResult, Order } from '../core/call.js'
import { TIMED_OUT } from './classify.js'
import type { Permit } from './lane.js'
import { costsOf } from './pricing.js'
import { exhaustedForMs } from './rate-headers.js'
import { Retries, type RetryOptions } from './retries.js'
import { reservationUsd, type Route } from './route.js'
import type { Scheduler } from './scheduler.js'

export interface SenderOptions extends RetryOptions {
  timeoutMs: number
}

type Tried = { headers: Record<string, string>; latencyMs: number } & (
  | { completion: Completion }
  | { failure: Failure }
)

/** Gets one answer from a model: waits for a turn, times the attempt, and retries what is worth it. */
export class Sender {
  private readonly backoffs = new AbortController()
  private readonly inFlight = new Set<() => void>()

  constructor(
    private readonly scheduler: Scheduler,
    private readonly options: SenderOptions,
  ) {
    setMaxListeners(0, this.backoffs.signal)
  }

  /** Wakes the requests that wait to retry, so that they see the halt. */
  wake(): void {
    this.backoffs.abort()
  }

  abortInFlight(): void {
    for (const abort of this.inFlight) abort()
  }

  /** `keep` stores the answer before its slot is given to another request, so a kill loses only those in flight. */
  async send(order: Order, route: Route, keep: (answer: Answer) => void): Promise<CallResult> {
    const { lane } = route
    let bytes: number | undefined
    const size = (): number => (bytes ??= requestBytes(order.call.request))
    const tokens = order.spec.limits.tokensPerMinute ? estimateTokens(size()) + lane.largest.outputTokens : 0
    const waiter = { tokens, reserveUsd: () => reservationUsd(route, size()) }
    let retries: Retries | undefined

    for (;;) {
      const permit = await this.scheduler.acquire(lane, waiter, retries !== undefined)
      if (!permit) return lane.stopped === undefined ? { state: 'not-run' } : { state: 'error', reason: lane.stopped }
      const tried = await this.attempt(order, route)
      if ('completion' in tried) {
        const answer = this.accept(tried, route, permit, tokens)
        keep(answer)
        permit.release(answer.billedUsd ?? permit.reservedUsd)
        return { state: 'answered', answer, source: order.spec.kind === 'recorded' ? 'recording' : 'sent' }
      }
      const next =
        tried.failure.code === 'cancelled'
          ? { waitMs: 0 }
          : (retries ??= new Retries(order, lane, this.options)).after(tried, permit.sentAt)
      permit.release(tried.failure.code === TIMED_OUT || tried.failure.code === 'cancelled' ? permit.reservedUsd : 0)
      if ('reason' in next) return { state: 'error', reason: next.reason, isIsolated: lane.stopped === undefined }
      await sleep(next.waitMs, undefined, { signal: this.backoffs.signal }).catch(() => {})
    }
  }

  private async attempt({ call, spec, provider }: Order, route: Route): Promise<Tried> {
    let stop = (): void => {}
    let isAborted = false

    const timeoutMs = spec.limits.timeoutMs ?? this.options.timeoutMs
    let headers: Record<string, string> = {}
    let timer: NodeJS.Timeout | undefined
    let cancel = (): void => {}
    const startedAt = performance.now()
    try {
      const completion = await new Promise<Completion>((resolve, reject) => {
        const abort = (failure: Failure): void => {
          reject(new ProviderError(failure))
          isAborted = true
          stop()
        }
        timer = setTimeout(
          () => abort({ code: TIMED_OUT, message: `no reply within ${timeoutMs} ms (timeoutMs)` }),
          timeoutMs,
        )
        this.inFlight.add((cancel = () => abort({ code: 'cancelled', message: 'cancelled' })))
        const attempt = {
          sample: call.sample,
          onAbort: (given: () => void) => (isAborted ? given() : void (stop = given)),
          onHeaders: (given: typeof headers) => void (headers = given),
        }
        const send = provider ?? route.provider
        if (!send) throw new Error(`${spec.name} has no provider.`)
        send(call.request, attempt).then(resolve, reject)
      })
      return { completion, headers, latencyMs: performance.now() - startedAt }
    } catch (error) {
      return { failure: failureOf(error), headers, latencyMs: performance.now() - startedAt }
    } finally {
      clearTimeout(timer)
      this.inFlight.delete(cancel)
    }
  }

  private accept(
    tried: Tried & { completion: Completion },
    { lane, tariff }: Route,
    permit: Permit,
    tokens: number,
  ): Answer {
    const completion = this.options.secrets.scrub(tried.completion)
    const { usage, latencyMs = Math.round(tried.latencyMs * 10) / 10 } = completion
    const costs = costsOf(tariff, usage)
    const now = performance.now()
    lane.succeeded(now, usage?.outputTokens ?? 0, Math.max(costs.costUsd ?? 0, costs.billedUsd ?? 0))
    if (usage && tokens > 0) lane.pacer.used(usage.totalTokens - tokens)
    // The headers describe the moment when the request arrived.
    const waitMs = (exhaustedForMs(tried.headers, usage?.totalTokens ?? 1) ?? 0) - tried.latencyMs
    if (waitMs > 0) lane.pacer.slow(now, permit.sentAt, Math.min(waitMs, 60_000))
    return { ...completion, latencyMs, ...costs }
  }
}
