import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Failure, failureOf, ProviderError } from '../providers/failure.js'
import type { Completion } from '../providers/provider.js'
import { estimateTokens, requestBytes } from '../providers/tokens.js'
import type { Answer } from '../store/records.js'
import type { Call, CallResult, Order } from './call.js'
import { classify, type FailureKind, remedy, TIMED_OUT } from './classify.js'
import type { Lane, Permit } from './lane.js'
import { costsOf } from './pricing.js'
import { exhaustedForMs, retryAfterMs } from './rate-headers.js'
import { reservationUsd, type Route } from './route.js'
import type { Scheduler } from './scheduler.js'
import type { Secrets } from './secrets.js'

/** One line of `errors.jsonl`, less its time and version. */
export interface FailedAttempt extends Failure, Pick<Call, 'role' | 'key'> {
  trial: Call['trial']
  askedModel: string
  attempt: number
  kind: FailureKind
  willRetry: boolean
}

export interface SenderOptions {
  retries: number
  timeoutMs: number
  secrets: Secrets
  onFailure(failed: FailedAttempt): void
}

/** A request that timed out may have been billed, and a server that has gone seldom returns within a run. */
const MOST_RETRIES: Partial<Record<FailureKind, number>> = {
  timeout: 2,
  unreachable: 3,
  permanent: 0,
  rejected: 0,
  thrown: 0,
}
/** Refusals are waited out for as long as the model keeps answering others, and this long when it does not. */
const RATE_LIMIT_PATIENCE_MS = 300_000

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
    const history = { attempts: 0, retries: 0, refusedSince: Infinity }

    for (;;) {
      const permit = await this.scheduler.acquire(lane, waiter, history.attempts > 0)
      if (!permit) return lane.stopped === undefined ? { state: 'not-run' } : { state: 'error', reason: lane.stopped }
      history.attempts++
      const tried = await this.attempt(order, route)
      if ('completion' in tried) {
        const answer = this.accept(tried, route, permit, tokens)
        keep(answer)
        permit.release(answer.billedUsd ?? permit.reservedUsd)
        return { state: 'answered', answer, source: order.spec.kind === 'recorded' ? 'recording' : 'sent' }
      }
      const next = tried.failure.code === 'cancelled' ? { waitMs: 0 } : this.reject(tried, order, lane, permit, history)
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

  private reject(
    { failure, headers }: Tried & { failure: Failure },
    { call, spec }: Order,
    lane: Lane,
    permit: Permit,
    history: { attempts: number; retries: number; refusedSince: number },
  ): { waitMs: number } | { reason: string } {
    const kind = classify(failure)
    const now = performance.now()
    const askedMs = retryAfterMs(headers)
    const code =
      failure.status === undefined && kind !== 'timeout' && kind !== 'thrown' && failure.code
        ? ` (${failure.code})`
        : ''
    const message = this.options.secrets
      .scrubError(failure.message + code)
      .slice(0, 500)
      .replace(/\.?\s*$/, '.')

    let willRetry: boolean
    if (kind === 'rate-limit') {
      history.refusedSince = Math.min(history.refusedSince, now)
      const waitedMs = now - Math.max(history.refusedSince, lane.lastSuccessAt ?? 0)
      willRetry = waitedMs + (askedMs ?? 0) < RATE_LIMIT_PATIENCE_MS
      if (willRetry) lane.pacer.refused(now, permit.sentAt, askedMs ?? exhaustedForMs(headers, 1))
    } else {
      const neverThere = kind === 'unreachable' && lane.lastSuccessAt === undefined
      // A command that ran out of time has done its work once, and may have paid for it.
      const most = spec.launch ? 0 : Math.min(this.options.retries, MOST_RETRIES[kind] ?? Infinity)
      willRetry = !neverThere && history.retries++ < most && (askedMs ?? 0) < RATE_LIMIT_PATIENCE_MS
    }
    const { trial, role, key } = call
    this.options.onFailure({
      ...failure,
      message,
      trial,
      role,
      key,
      askedModel: spec.name,
      attempt: history.attempts,
      kind,
      willRetry,
    })
    if (willRetry) {
      const backoffMs = Math.min(200 * 2 ** Math.max(history.retries - 1, 0), 10_000)
      return { waitMs: askedMs === undefined ? backoffMs * (0.5 + Math.random() / 2) : askedMs + Math.random() * 50 }
    }

    const where = `${spec.name}${spec.connection ? ` at ${spec.endpoint}` : ''}`
    if (kind === 'permanent' || kind === 'unreachable' || kind === 'rate-limit') {
      const advice =
        kind === 'rate-limit'
          ? 'Resume the run when the limit has lifted.'
          : remedy(failure, spec.connection?.keyVariable)
      lane.stop(`${where} was stopped: ${message} ${advice}`.trim())
    } else if (kind !== 'thrown') {
      lane.gaveUp(trial.case, `${where} was stopped, as every request failed: ${message}`)
    }
    return { reason: lane.stopped ?? `${spec.name}: ${message}` }
  }
}
