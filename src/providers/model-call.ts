import { unescape } from 'node:querystring'
import { isRecord } from '../core/values.js'
import type { Api } from './answer.js'

/** A request of the user's own client that asks a model. */
export interface ModelCall {
  api: Api
  /** The model's id. */
  id: string
  body: Record<string, unknown>
  isStream: boolean
}

interface Endpoint {
  api: Api
  /** Its group, if it has one, is the model's id. */
  path: RegExp
  /** The body has one of these. A path such as `/messages` is also that of much that is no model. */
  fields?: string[]
}

const ENDPOINTS: Endpoint[] = [
  { api: 'chat', path: /\/chat\/completions$/ },
  { api: 'responses', path: /\/responses$/, fields: ['input', 'prompt', 'previous_response_id'] },
  { api: 'other', path: /\/messages$/, fields: ['max_tokens'] },
  { api: 'other', path: /\/(?:completions|images\/generations)$/, fields: ['prompt'] },
  { api: 'other', path: /\/(?:embeddings|audio\/speech)$/, fields: ['input'] },
  { api: 'gemini', path: /\/(?:models|tunedModels|endpoints)\/([^/]+):(?:generateContent|streamGenerateContent)$/ },
  { api: 'other', path: /\/models\/([^/]+):(?:embedContent|batchEmbedContents)$/ },
  { api: 'other', path: /\/models\/([^/]+):(?:rawPredict|streamRawPredict)$/, fields: ['messages'] },
  { api: 'converse', path: /\/model\/([^/]+)\/converse(?:-stream)?$/ },
  { api: 'other', path: /\/model\/([^/]+)\/invoke(?:-with-response-stream)?$/ },
]

const AZURE_DEPLOYMENT = /\/openai\/deployments\/([^/]+)\//
const STREAMING_PATH = /:stream\w+$|-stream$/

/** Whether the body of a POST to this path is worth reading. */
export function mayBeModelCall(pathname: string): boolean {
  return ENDPOINTS.some(({ path }) => path.test(pathname))
}

/**
 * Reads a POST of JSON as a model call. `anyPath` is for a `fetch` that the user gave to a model's client, where a
 * `model` in the body is proof enough.
 */
export function modelCallOf(url: string, body: unknown, { anyPath }: { anyPath: boolean }): ModelCall | undefined {
  // A background response is only a receipt, which the client then polls.
  if (!isRecord(body) || body.background) return undefined
  const { pathname } = new URL(url)
  const endpoint = ENDPOINTS.find(({ path }) => path.test(pathname))
  const isKnown = endpoint && (endpoint.fields?.some((field) => field in body) ?? true)
  if (!isKnown && !anyPath) return undefined
  const inPath = isKnown && (endpoint.path.exec(pathname)?.[1] ?? AZURE_DEPLOYMENT.exec(pathname)?.[1])
  const id = typeof body.model === 'string' ? body.model : inPath && unescape(inPath)
  if (!id) return undefined
  return { api: endpoint?.api ?? 'other', id, body, isStream: Boolean(body.stream) || STREAMING_PATH.test(pathname) }
}
