import { isRecord } from '../core/values.js'
import { readChat } from './chat-api.js'
import { failureInBody, notAReply } from './failure.js'
import { failureOf, ProviderError } from '../core/failure.js'
import type { Attempt, Completion } from '../core/messages.js'
import { usageOf } from './reading.js'
import { chatOfStream, eventsOf, responseOfStream, withoutUsageChunk } from './relay-stream.js'
import { readResponse } from './responses-api.js'

/** A request that the user's own client made. */
export interface Relayed {
  url: string
  headers: Record<string, string>
  body: Record<string, unknown>
  /** The client's other options, such as a proxy. */
  init: RequestInit | undefined
}

type Counts = Record<string, number | undefined>
type Other = { error?: unknown; model?: string; usage?: Counts; message?: { usage?: Counts } } | null

const TEXTUAL = /json|^text\/|^$/

/** One attempt. The answer is read whole, a stream too, so that it can be retried, costed and cached. */
export async function relay(send: typeof fetch, relayed: Relayed, attempt: Attempt): Promise<Completion> {
  const { body } = relayed
  // A Chat Completions stream has no usage unless it is asked for.
  if (apiOf(relayed.url) !== 'chat' || !body.stream || body.stream_options) return exchange(send, relayed, attempt)
  try {
    const counted = { ...relayed, body: { ...body, stream_options: { include_usage: true } } }
    const { http, ...completion } = await exchange(send, counted, attempt)
    return { ...completion, http: http && { ...http, body: withoutUsageChunk(http.body) } }
  } catch (error) {
    if (/stream_options|include_usage/.test(failureOf(error).message)) return exchange(send, relayed, attempt)
    throw error
  }
}

/** A kept answer, as the client would have had it from the server. */
export function responseOf({ http = { contentType: '', body: '' } }: Completion): Response {
  const { contentType, body } = http
  return new Response(TEXTUAL.test(contentType) ? body : Buffer.from(body, 'base64'), {
    headers: { 'content-type': contentType },
  })
}

async function exchange(
  send: typeof fetch,
  { url, headers, body, init }: Relayed,
  attempt: Attempt,
): Promise<Completion> {
  const { 'content-length': _length, ...kept } = headers
  const response = await send(url, {
    ...init,
    method: 'POST',
    headers: kept,
    body: JSON.stringify(body),
    // The client's own timer also runs while the request queues, so the broker's takes its place.
    signal: attempt.signal,
    // A key goes only where it was sent.
    redirect: 'manual',
  })
  attempt.onHeaders(Object.fromEntries(response.headers))
  const contentType = response.headers.get('content-type') ?? ''
  const bytes = Buffer.from(await response.arrayBuffer())
  if (!response.ok) throw refusalOf(response.status, bytes.toString())
  if (!TEXTUAL.test(contentType) && apiOf(url) === 'other')
    return { text: '', outcome: 'answered', usage: null, http: { contentType, body: bytes.toString('base64') } }
  const text = bytes.toString()
  const completion = read(apiOf(url), text, contentType.includes('event-stream'))
  return { ...completion, http: { contentType: TEXTUAL.test(contentType) ? contentType : 'text/plain', body: text } }
}

function apiOf(url: string): 'chat' | 'responses' | 'other' {
  const { pathname } = new URL(url)
  return pathname.endsWith('/chat/completions') ? 'chat' : pathname.endsWith('/responses') ? 'responses' : 'other'
}

function read(api: ReturnType<typeof apiOf>, text: string, isStream: boolean): Completion {
  if (api === 'chat') return readChat(isStream ? chatOfStream(eventsOf(text)) : parsed(text))
  if (api === 'responses') return readResponse(isStream ? responseOfStream(eventsOf(text)) : parsed(text))
  const parts = isStream ? eventsOf(text) : [parsed(text)]
  if (typeof parts[0] === 'string') throw notAReply(text, 'JSON')
  return readOther(parts as Other[])
}

/** Embeddings, images and other vendors' APIs: their usage is read, and the rest is the client's affair. */
function readOther(parts: Other[]): Completion {
  const error = parts.find((part) => part?.error)?.error
  if (error) throw failureInBody(error)
  const counts: Counts = {}
  for (const part of parts) Object.assign(counts, part?.message?.usage, part?.usage)
  // Anthropic counts cached input apart from the rest.
  const { cache_read_input_tokens: cached, cache_creation_input_tokens: cacheWrite } = counts
  const fresh = counts.prompt_tokens ?? counts.input_tokens
  return {
    text: '',
    outcome: 'answered',
    returnedModel: parts[0]?.model,
    usage: usageOf({
      input: fresh === undefined ? counts.total_tokens : fresh + (cached ?? 0) + (cacheWrite ?? 0),
      output: counts.completion_tokens ?? counts.output_tokens ?? 0,
      cached,
      cacheWrite,
    }),
  }
}

function refusalOf(status: number, text: string): ProviderError {
  const body = parsed(text)
  const error = isRecord(body) && isRecord(body.error) ? body.error : {}
  const { code, type } = failureOf(error)
  return new ProviderError({
    status,
    code,
    type,
    message: `${status} ${typeof error.message === 'string' ? error.message : text}`,
  })
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
