import { openaiFaults } from './check-options.js'
import type { Connection, Limits, Model } from '../core/model.js'
import type { Price } from '../core/messages.js'

export const OPENAI_URL = 'https://api.openai.com/v1'

export interface OpenAIOptions extends Limits {
  /** What results call the model. Defaults to its id; give one to run an id twice with other settings. */
  name?: string
  /** Any OpenAI-compatible server. It gets only the key that is given here. */
  baseURL?: string
  apiKey?: string
  /** Defaults to `responses` for OpenAI itself and `chat` for other servers. */
  api?: 'responses' | 'chat'
  headers?: Record<string, string>
  /** Dollars per million tokens. Overrides the price list. */
  price?: Price
  /** Anything else is sent in the request, such as `temperature`, `maxTokens` or `reasoningEffort`. */
  [setting: string]: unknown
}

/** A model behind OpenAI's Responses API or any Chat Completions server. */
export function openai(id: string, options: OpenAIOptions = {}): Model {
  return openaiModel(id, options, {})
}

/** `openai`, with what only a registry entry can give. */
export function openaiModel(id: string, options: OpenAIOptions, entry: { label?: string; apiKeyEnv?: string }): Model {
  const {
    name = id,
    baseURL,
    apiKey,
    api,
    headers,
    price,
    requestsPerMinute,
    tokensPerMinute,
    timeoutMs,
    ...rest
  } = options
  const settings = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined))
  return {
    name,
    load(context) {
      for (const fault of openaiFaults(api, settings))
        context.faults.push(`${context.file}: the model ${name} ${fault}`)
      const fromEnvironment = baseURL === undefined
      const url = (baseURL ?? (process.env.OPENAI_BASE_URL?.trim() || OPENAI_URL)).replace(/\/+$/, '')
      const isURL = /^https?:\/\//i.test(url) && URL.canParse(url)
      if (!isURL) {
        const where = fromEnvironment ? 'OPENAI_BASE_URL' : `${context.file}: the baseURL of ${name}`
        context.faults.push(`${where} is not an http(s) URL. Write it like http://127.0.0.1:8080/v1.`)
      }
      const keyVariable = entry.apiKeyEnv ?? (fromEnvironment ? 'OPENAI_API_KEY' : undefined)
      const connection: Connection = {
        baseURL: url,
        api: api ?? (url === OPENAI_URL ? 'responses' : 'chat'),
        apiKey: (apiKey ?? (keyVariable && process.env[keyVariable]))?.trim() || undefined,
        keyVariable,
        headers,
        fromEnvironment,
      }
      return {
        spec: {
          name,
          label: entry.label,
          id,
          endpoint: `${isURL ? withoutCredentials(url) : ''}/${connection.api === 'chat' ? 'chat/completions' : 'responses'}`,
          settings,
          kind: 'real',
          cacheable: true,
          price,
          limits: { requestsPerMinute, tokensPerMinute, timeoutMs },
          connection,
        },
      }
    },
  }
}

/** A URL can carry a key before its host or in its query. */
export function withoutCredentials(url: string): string {
  const { origin, pathname } = new URL(url)
  return origin + pathname.replace(/\/+$/, '')
}
