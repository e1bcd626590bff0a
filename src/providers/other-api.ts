import type { Completion, Usage } from '../core/messages.js'
import { brokenOff, failureInBody, notAReply } from './failure.js'
import { usageOf } from './reading.js'
import { cutShort } from './relay-stream.js'

type Counts = Record<string, number | null | undefined>

interface Body {
  type?: string
  error?: unknown
  model?: string
  usage?: Counts
  content?: unknown[]
  stop_reason?: string | null
  /** In the first event of an Anthropic stream. */
  message?: Body
}

/** Embeddings, images and other vendors' APIs: their usage is read, and the rest is the client's affair. */
export function readOther(answer: unknown): Completion {
  if (typeof answer === 'string') throw notAReply(answer, 'JSON')
  const body = (answer ?? {}) as Body
  const usage = otherUsage(body.usage)
  if (body.error) throw failureInBody(body.error, usage)
  if (body.type === 'message' && !body.stop_reason && !body.content?.length)
    throw brokenOff('the answer has no content and no stop_reason', usage)
  return { text: '', outcome: 'answered', returnedModel: body.model, usage }
}

export function otherOfStream(all: unknown[]): Body {
  const events = all.filter(Boolean) as Body[]
  const error = events.find((event) => event.error)?.error
  if (error) throw failureInBody(error)
  const has = (type: string): boolean => events.some((event) => event.type === type)
  const isAnthropic = has('message_start') || has('ping')
  if (events.length === 0 || (isAnthropic && !has('message_stop'))) throw cutShort()
  const counts = events.flatMap((event) => Object.entries({ ...event.message?.usage, ...event.usage }))
  return {
    model: events[0]?.model ?? events[0]?.message?.model,
    usage: Object.fromEntries(counts.filter(([, count]) => count !== null)),
  }
}

export function otherUsage(counts: Counts | null | undefined): Usage | null {
  if (!counts) return null
  // Anthropic counts cached input apart from the rest.
  const { cache_read_input_tokens: cached, cache_creation_input_tokens: cacheWrite } = counts
  const fresh = counts.prompt_tokens ?? counts.input_tokens
  return usageOf({
    input: typeof fresh === 'number' ? fresh + (cached ?? 0) + (cacheWrite ?? 0) : counts.total_tokens,
    output: counts.completion_tokens ?? counts.output_tokens ?? 0,
    cached,
    cacheWrite,
  })
}
