import OpenAI from 'openai'
import { chatBody, readChat } from './chat-api.js'
import { ProviderError } from '../core/failure.js'
import { type FetchOptions, httpFetch } from './http-fetch.js'
import type { Connection, ModelSpec } from '../core/model.js'
import { OPENAI_URL } from './openai.js'
import type { BrokerProvider } from '../core/messages.js'
import { readResponse, responsesBody } from './responses-api.js'
import { readSettings } from './settings.js'

/** The broker times each attempt, so the SDK's own timer must never be the first to fire. */
const NEVER_MS = 2 ** 31 - 1

export function openaiProvider(spec: ModelSpec, connection: Connection): BrokerProvider {
  const client = clientFor(connection)
  const settings = readSettings(spec.settings)
  const isChat = connection.api === 'chat'
  const isOpenAI = connection.baseURL === OPENAI_URL
  const warnings =
    !isChat && settings.seed !== undefined ? ['The Responses API has no seed, so none was sent.'] : undefined

  return async (request, attempt) => {
    const { sample } = attempt
    const fetchOptions = { attempt } satisfies FetchOptions as object
    const body = (isChat ? chatBody : responsesBody)(request, settings, { model: spec.id, sample, isOpenAI })
    try {
      // `post` is what `create` calls, without its helpers that throw on a body they do not expect.
      const data = await client.post<unknown>(isChat ? '/chat/completions' : '/responses', { body, fetchOptions })
      const completion = isChat ? readChat(data) : readResponse(data)
      // Some servers call a Responses reply complete though it ran into the limit.
      const atLimit = !isChat && (completion.usage?.outputTokens ?? 0) >= (settings.maxTokens ?? Infinity)
      return {
        ...completion,
        outcome: atLimit && completion.outcome === 'answered' ? 'truncated' : completion.outcome,
        warnings,
      }
    } catch (error) {
      if (error instanceof SyntaxError)
        throw new ProviderError({ message: 'the answer is not whole JSON', status: 502 })
      throw error
    }
  }
}

function clientFor({ baseURL, apiKey, headers, fromEnvironment }: Connection): OpenAI {
  const url = new URL(baseURL)
  const own = { ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...headers }
  return new OpenAI({
    baseURL: baseURL.split('?')[0],
    defaultQuery: url.search ? Object.fromEntries(url.searchParams) : undefined,
    // The SDK insists on a key. A server that was given none gets none, below.
    apiKey: apiKey ?? 'none',
    maxRetries: 0,
    timeout: NEVER_MS,
    logLevel: 'off',
    // The SDK adds the environment's organisation, project and custom headers whatever the endpoint.
    fetch: httpFetch((sdk) => ({
      ...(fromEnvironment
        ? sdk
        : { accept: 'application/json', 'content-type': 'application/json', 'user-agent': sdk['user-agent'] ?? '' }),
      ...own,
    })),
  })
}
