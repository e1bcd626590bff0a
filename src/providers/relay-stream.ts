import type { ChatCompletionChunk } from 'openai/resources/chat/completions'
import { chatUsage } from './chat-api.js'
import { brokenOff, failureInBody } from './failure.js'

const BETWEEN_EVENTS = /(?<=\r?\n\r?\n)/

type Chunk = Partial<ChatCompletionChunk> & { error?: unknown }

/** The JSON of each server-sent event. */
export function eventsOf(stream: string): unknown[] {
  return stream.split(BETWEEN_EVENTS).flatMap((event) => {
    const data = [...event.matchAll(/(?:^|\n)data: ?([^\r\n]*)/g)].map(([, line]) => line).join('\n')
    if (data === '' || data.startsWith('[DONE]')) return []
    try {
      return [JSON.parse(data) as unknown]
    } catch {
      throw cutShort()
    }
  })
}

/** Code that did not ask for usage reads `choices[0]` of every chunk, and the usage chunk has none. */
export function withoutUsageChunk(stream: string): string {
  return stream
    .split(BETWEEN_EVENTS)
    .filter((event) => !(eventsOf(event) as Chunk[]).some((chunk) => chunk.usage && !chunk.choices?.length))
    .join('')
}

/** The body that a Chat Completions stream would have been in one piece. */
export function chatOfStream(events: unknown[]): unknown {
  const whole: Pick<Chunk, 'model' | 'usage' | 'service_tier'> = {}
  const message = { content: '', refusal: '' }
  const calls = new Map<number, { id?: string; function: { name: string; arguments: string } }>()
  let last: object | undefined
  for (const { error, model, usage, service_tier, choices } of events as Chunk[]) {
    if (error) throw failureInBody(error, chatUsage(usage))
    whole.model ||= model
    whole.usage = usage ?? whole.usage
    whole.service_tier ??= service_tier
    const choice = choices?.find(({ index }) => !index)
    const delta = choice?.delta
    if (choice?.finish_reason) last = choice
    message.content += delta?.content ?? ''
    message.refusal += delta?.refusal ?? ''
    for (const part of delta?.tool_calls ?? []) {
      const call = calls.get(part.index) ?? { id: part.id, function: { name: '', arguments: '' } }
      call.function.name ||= part.function?.name ?? ''
      call.function.arguments += part.function?.arguments ?? ''
      calls.set(part.index, call)
    }
  }
  if (!last) throw cutShort()
  return { ...whole, choices: [{ ...last, message: { ...message, tool_calls: [...calls.values()] } }] }
}

/** The last event of a Responses stream holds the whole response. */
export function responseOfStream(events: unknown[]): unknown {
  for (const event of events as { type?: string; error?: unknown; response?: unknown }[]) {
    if (event.type === 'error') throw failureInBody(event.error ?? event)
    if (/^response\.(completed|incomplete|failed)$/.test(event.type ?? '')) return event.response
  }
  throw cutShort()
}

export function cutShort(): Error {
  return brokenOff('the stream ended before the reply did')
}
