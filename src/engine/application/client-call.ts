import { UserError } from '../../core/errors.js'
import { type Failure, failureOf } from '../../core/failure.js'
import { hash } from '../../core/hash.js'
import type { ModelRequest } from '../../core/messages.js'
import type { Connection, LocalProvider } from '../../core/model.js'
import type { Answer } from '../../core/records.js'
import { mayBeSecret, type Routing, routingOf } from '../../core/routing.js'
import { Secrets } from '../../core/secrets.js'
import { watched } from '../../core/tap.js'
import { parsed } from '../../providers/answer.js'
import { modelCallOf } from '../../providers/model-call.js'
import { shownRequest } from '../../providers/relay-request.js'
import { relay, type Relayed, responseOf } from '../../providers/relay.js'
import { billingOf, readSettings } from '../../providers/settings.js'
import type { BoundModel } from '../models/models.js'
import { CallFailed, type OwnRequest } from '../trial/calls.js'
import { mostInputTokens } from './body-bound.js'
import type { Destination } from './inner-models.js'

/** These three choose what stands in the hash of a request itself. Stored keys rest on them, so they never change. */
const CREDENTIAL = /auth|token|secret|cookie|^sig$|(?<!idempotency-)key/i
const MEANINGFUL = /-(beta|version)$/
const CLIENT_DETAIL = /^x-stainless-/
const STREAM_ABANDONED =
  "The client gave up on a stream before its turn and reply came. The reply is kept. Raise the client's timeout."

/** Whose call it is: the application's or a scorer's. */
export interface Caller {
  /** Tells this caller's samples from those of others that make the same request. */
  scope: string | undefined
  isCapped: boolean
  modelAt(destination: Destination): Promise<BoundModel>
  ask(model: BoundModel, request: ModelRequest, own: OwnRequest): Promise<Answer>
  /** Ends the caller's work with this error, whatever its code makes of it. */
  end(error: Error): never
}

/** The model call that a request is, if it is one. The request can still be sent. */
export async function modelCallIn(
  request: Request,
  init: RequestInit | undefined,
  options: { anyPath: boolean },
): Promise<Relayed | undefined> {
  if (request.method !== 'POST' || request.headers.get('content-type')?.startsWith('multipart/')) return undefined
  const text = await request.clone().text()
  const call = modelCallOf(request.url, parsed(text), options)
  return call && { ...call, url: request.url, headers: Object.fromEntries(request.headers), text, init }
}

/** Gives `answer` a request that was intercepted, unless it turns out to ask no model. */
export async function ifModelCall(
  network: typeof fetch,
  [target, init]: Parameters<typeof fetch>,
  answer: (relayed: Relayed) => Promise<Response>,
): Promise<Response> {
  const request = new Request(target, init)
  request.signal.throwIfAborted()
  const relayed = await modelCallIn(request, init, { anyPath: false })
  if (relayed) return answer(relayed)
  // Only a body that is a stream has been used up by now.
  const isSpent = target instanceof Request || Symbol.asyncIterator in Object(init?.body)
  return isSpent ? network(request, { ...init, body: undefined }) : network(target, init)
}

/** Makes a client's call through the broker, and gives the client what the server would have. */
export async function answerClient(caller: Caller, network: typeof fetch, relayed: Relayed): Promise<Response> {
  const { id, body } = relayed
  const connection = connectionOf(relayed)
  const { variant, routing } = addressOf(relayed)
  const { maxTokens } = readSettings(body)
  const model = await caller
    .modelAt({ id, connection, maxTokens, routing, ...billingOf(body) })
    .catch((error: Error) => caller.end(error))
  const secrets = new Secrets()
  secrets.addConnection({ ...connection, headers: relayed.headers })

  let failure: Failure | undefined
  const provider: LocalProvider = (_request, attempt) =>
    watched(undefined, () => relay(network, relayed, attempt)).catch((error: unknown) => {
      failure = failureOf(error)
      throw error
    })
  try {
    const own = {
      hash: hash([caller.scope, body, variant]),
      bytes: caller.isCapped ? mostInputTokens(body, id) : undefined,
    }
    const answer = await caller.ask({ ...model, provider }, secrets.scrub(shownRequest(body)), own)
    // A client that has given up reads a stream as empty, and that would be graded as the model's reply.
    if (relayed.isStream && relayed.init?.signal?.aborted) caller.end(new UserError(STREAM_ABANDONED))
    return responseOf(answer)
  } catch (error) {
    if (error instanceof CallFailed) return refusal(error.message, secrets.scrub(failure))
    throw error
  }
}

/** Tells the broker which account a request belongs to, and what to scrub. It is never stored. */
function connectionOf({ url, headers }: Relayed): Connection {
  const given = headers.authorization ?? headers['api-key'] ?? headers['x-api-key'] ?? headers['x-goog-api-key']
  // AWS signs each request anew, and only the key's id stays the same.
  const apiKey = /^AWS4\S+ Credential=([^/]+)/.exec(given ?? '')?.[1] ?? given?.replace(/^Bearer /i, '')
  const secret = Object.entries(headers).filter(([name, value]) => mayBeSecret(name) && !value.startsWith('AWS4'))
  return { baseURL: url, api: 'chat', apiKey, headers: Object.fromEntries(secret), fromEnvironment: false }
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
export function refusal(message: string, { status = 0, code, type }: Partial<Failure> = {}): Response {
  const isFinal = status >= 400 && status < 500 && ![408, 409, 429].includes(status)
  return Response.json(
    // Bedrock's clients read the message at the top.
    { error: { message, code, type }, message },
    { status: isFinal ? status : 424, headers: { 'x-should-retry': 'false' } },
  )
}
