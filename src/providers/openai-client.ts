import OpenAI from 'openai'
import type { Attempt, Completion, ModelRequest, Provider } from '../core/messages.js'
import type { Connection, ModelSpec } from '../core/model.js'
import { type HttpAnswer, readAnswer } from './answer.js'
import { chatBody } from './chat-api.js'
import { takesCompletionTokens, vendorAt } from './hosts.js'
import { type HttpResponse, send } from './http.js'
import { responsesBody } from './responses-api.js'
import { readSettings, type WireSettings } from './settings.js'
import { strictForm } from './strict-schema.js'

export function openaiProvider(spec: ModelSpec, connection: Connection): Provider {
  const post = posterFor(connection)
  const settings = readSettings(spec.settings)
  const isOpenAI = takesCompletionTokens(connection.baseURL)
  const lost = lostSettings(settings, connection)
  let givesReasoning = true

  async function chat(request: ModelRequest, attempt: Attempt): Promise<Completion> {
    const body = chatBody(request, settings, { model: spec.id, sample: attempt.sample, isOpenAI })
    return readAnswer('chat', await post('/chat/completions', body, attempt))
  }

  async function responses(request: ModelRequest, attempt: Attempt): Promise<Completion> {
    const asksForReasoning = givesReasoning && request.tools !== undefined
    const body = responsesBody(request, settings, { model: spec.id, asksForReasoning })
    const answer = await post('/responses', body, attempt)
    // Only its refusal shows that a model has no reasoning to give.
    if (asksForReasoning && answer.status === 400 && /encrypted.content (is )?not|["'`]include\b/i.test(answer.text)) {
      givesReasoning = false
      return responses(request, attempt)
    }
    const completion = readAnswer('responses', answer)
    // Some servers call a reply complete though it ran into the limit.
    const atLimit = (completion.usage?.outputTokens ?? 0) >= (spec.outputLimit ?? Infinity)
    return atLimit && completion.outcome === 'answered' ? { ...completion, outcome: 'truncated' } : completion
  }

  return async (request, attempt) => {
    const { outputSchema } = request
    const form = outputSchema && settings.isStrict ? strictForm(outputSchema, '`strictSchema: false`') : undefined
    const ask = connection.api === 'chat' ? chat : responses
    const completion = await ask(form ? { ...request, outputSchema: form.schema } : request, attempt)
    if (form) completion.text = form.restore(completion.text)
    const notes = outputSchema ? lost.withSchema : lost.always
    return notes.length > 0 ? { ...completion, warnings: [...(completion.warnings ?? []), ...notes] } : completion
  }
}

/** Warnings for what is known to have no effect, though the server says nothing. */
function lostSettings(
  settings: WireSettings,
  { api, baseURL }: Connection,
): { always: string[]; withSchema: string[] } {
  const ignored = (name: string): string => `Anthropic's compatible endpoint ignores ${name}. Use @ai-sdk/anthropic.`
  const isAnthropic = vendorAt(baseURL) === 'anthropic'
  const always = [
    api === 'responses' && settings.seed !== undefined && 'The Responses API has no seed, so none was sent.',
    isAnthropic && settings.seed !== undefined && "Anthropic's compatible endpoint ignores `seed`.",
    isAnthropic && settings.effort !== undefined && ignored('`reasoningEffort`'),
  ].filter((note) => note !== false)
  const withSchema = [
    ...always,
    isAnthropic && ignored('`outputSchema`'),
    'response_format' in settings.rest && 'Its `response_format` was sent in place of `outputSchema`.',
  ].filter((note) => note !== false)
  return { always, withSchema }
}

/** The SDK hands a request's `fetchOptions` on to its `fetch`. */
interface FetchOptions {
  exchange: { signal: AbortSignal; response?: Promise<HttpResponse> }
}

/** The broker times each attempt, so the SDK's own timer must never be the first to fire. */
const NEVER_MS = 2 ** 31 - 1
const NO_CONTENT = { status: 204, ok: true, headers: new Map(), body: null } as unknown as Response

/** The SDK writes the request. The answer goes round it, since its errors drop a server's words and a socket's code. */
function posterFor(connection: Connection): (path: string, body: object, attempt: Attempt) => Promise<HttpAnswer> {
  const { baseURL, apiKey, proxy, fromEnvironment } = connection
  const url = new URL(baseURL)
  const headersFor = (sdk: Record<string, string>): Record<string, string> => ({
    // The SDK adds the environment's organisation, project and custom headers whatever the endpoint.
    ...(fromEnvironment
      ? sdk
      : { accept: 'application/json', 'content-type': 'application/json', 'user-agent': sdk['user-agent'] ?? '' }),
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...connection.headers,
  })
  // A model's requests differ only in their bodies.
  let headers: Record<string, string> | undefined
  const client = new OpenAI({
    baseURL: baseURL.split('?')[0],
    defaultQuery: url.search ? Object.fromEntries(url.searchParams) : undefined,
    // The SDK insists on a key. A server that was given none gets none, above.
    apiKey: apiKey ?? 'none',
    maxRetries: 0,
    timeout: NEVER_MS,
    logLevel: 'off',
    async fetch(target, init) {
      const { exchange, body } = init as FetchOptions & { body: string }
      headers ??= headersFor(Object.fromEntries(init?.headers as Headers))
      exchange.response = send(target as string, { method: 'POST', headers, body, proxy, signal: exchange.signal })
      await exchange.response.catch(() => {})
      return NO_CONTENT
    },
  })
  return async (path, body, attempt) => {
    const fetchOptions: FetchOptions = { exchange: { signal: attempt.signal } }
    await client.post(path, { body, fetchOptions: fetchOptions as object })
    const response = await fetchOptions.exchange.response!
    attempt.onHeaders(response.headers)
    return { status: response.status, text: response.bytes.toString() }
  }
}
