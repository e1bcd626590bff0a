import { UserError } from '../../core/errors.js'
import { type Failure, failureOf } from '../../core/failure.js'
import { hash } from '../../core/hash.js'
import type { Connection, LocalProvider } from '../../core/model.js'
import { mayBeSecret, type Routing, routingOf } from '../../core/routing.js'
import { Secrets } from '../../core/secrets.js'
import { isRecord } from '../../core/values.js'
import { throughProxy } from '../../providers/proxy.js'
import { shownRequest, textBytes } from '../../providers/relay-request.js'
import { relay, type Relayed, responseOf } from '../../providers/relay.js'
import { billingOf, readSettings } from '../../providers/settings.js'
import { CallFailed } from '../trial/calls.js'
import type { Assignment } from '../trial/run-trial.js'
import type { Execution } from './execution.js'
import type { InnerModels } from './inner-models.js'

/** These three choose what stands in the hash of a request itself. Stored keys rest on them, so they never change. */
const CREDENTIAL = /auth|token|secret|cookie|^sig$|(?<!idempotency-)key/i
const MEANINGFUL = /-(beta|version)$/
const CLIENT_DETAIL = /^x-stainless-/
const STREAM_ABANDONED =
  "The client gave up on a stream before its turn and reply came. The reply is kept. Raise the client's timeout."
/** Taken before the user's code runs, which may put its trial's `fetch` in the global's place. */
const network = throughProxy(globalThis.fetch)

/** The `fetch` of one trial. A model call is a POST of JSON that has a `model`. */
export function fetchFor(
  { caseKey, model: own }: Assignment & { caseKey: string | undefined },
  execution: Execution,
  models: InnerModels,
): typeof fetch {
  const end = (error: unknown): never => execution.end(error as Error)

  return async (target, init) => {
    await execution.checkOpen()
    const request = new Request(target, init)
    // A client's own form uploads probe `fetch` with a data: URL.
    if (!request.url.startsWith('http')) return network(request)
    request.signal.throwIfAborted()
    const body = await modelCallIn(request)
    if (!body) {
      try {
        models.admitOther(request.method, request.url)
      } catch (error) {
        end(error)
      }
      return network(request)
    }

    const relayed: Relayed = { url: request.url, headers: Object.fromEntries(request.headers), body, init }
    const connection = connectionOf(relayed)
    const { variant, routing } = addressOf(relayed)
    const { maxTokens } = readSettings(body)
    const destination = { id: body.model, connection, maxTokens, routing, ...billingOf(body) }
    const model = await execution.wait(models.forFetch(destination, own)).catch(end)
    const secrets = new Secrets()
    secrets.addConnection(connection)

    let failure: Failure | undefined
    const provider: LocalProvider = (_request, attempt) =>
      relay(network, relayed, attempt).catch((error: unknown) => {
        failure = failureOf(error)
        throw error
      })
    try {
      const sent = { hash: hash([caseKey, body, variant]), bytes: models.isCapped ? textBytes(body) : undefined }
      const answer = await execution.call({ ...model, provider }, secrets.scrub(shownRequest(body)), sent)
      // A client that has given up reads a stream as empty, and that would be graded as the model's reply.
      if (body.stream && init?.signal?.aborted) end(new UserError(STREAM_ABANDONED))
      return responseOf(answer)
    } catch (error) {
      if (error instanceof CallFailed) return refusal(error.message, secrets.scrub(failure ?? { message: '' }))
      throw error
    }
  }
}

async function modelCallIn(request: Request): Promise<(Record<string, unknown> & { model: string }) | undefined> {
  if (request.method !== 'POST' || request.headers.get('content-type')?.startsWith('multipart/')) return undefined
  const body: unknown = await request
    .clone()
    .json()
    .catch(() => undefined)
  // A background response is only a receipt, which the client then polls.
  return isRecord(body) && typeof body.model === 'string' && !body.background
    ? { ...body, model: body.model }
    : undefined
}

/** Tells the broker which account a request belongs to, and what to scrub. It is never stored. */
function connectionOf({ url, headers }: Relayed): Connection {
  return {
    baseURL: url,
    api: 'chat',
    apiKey: (headers.authorization ?? headers['api-key'] ?? headers['x-api-key'])?.replace(/^Bearer /i, ''),
    headers: Object.fromEntries(Object.entries(headers).filter(([name]) => mayBeSecret(name))),
    fromEnvironment: false,
  }
}

/** What tells a request apart besides its body: `variant` in its own hash, and the rest in its model's. */
function addressOf({ url, headers }: Relayed): { variant: [string, string][]; routing: Routing | undefined } {
  const query = [...new URL(url).searchParams]
  const fields = Object.entries(headers)
  const variant = [
    ...query.filter(([name]) => !CREDENTIAL.test(name)),
    ...fields.filter(([name]) => MEANINGFUL.test(name) && !CLIENT_DETAIL.test(name)),
  ]
  const isLeft = (pair: [string, string]): boolean => !variant.includes(pair)
  return { variant, routing: routingOf(fields.filter(isLeft), query.filter(isLeft)) }
}

/** The broker has retried what was worth it, so the status is one that no client retries: 424, unless the server's is. */
function refusal(message: string, { status = 0, code, type }: Failure): Response {
  const isFinal = status >= 400 && status < 500 && ![408, 409, 429].includes(status)
  return Response.json(
    { error: { message, code, type } },
    { status: isFinal ? status : 424, headers: { 'x-should-retry': 'false' } },
  )
}
