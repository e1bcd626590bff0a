import { messageOf } from '../errors.js'

/** A failed attempt as data, whichever provider threw it. It crosses threads, and never holds a request. */
export interface Failure {
  message: string
  /** The HTTP status, if there was an answer. */
  status?: number
  /** The server's error code, or the system's, such as `ECONNRESET`. */
  code?: string
  type?: string
}

/** Thrown by a provider that has its failure as data already. */
export class ProviderError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message)
  }
}

interface Thrown {
  status?: unknown
  statusCode?: unknown
  code?: unknown
  type?: unknown
  cause?: unknown
}

/** Reads the errors of the `openai` SDK, of Node, and of anything else that has a `status` or `statusCode`. */
export function failureOf(error: unknown): Failure {
  if (error instanceof ProviderError) return error.failure
  const failure: Failure = { message: messageOf(error) }
  let link = error as Thrown | null | undefined
  for (let depth = 0; link && typeof link === 'object' && depth < 4; depth++, link = link.cause as Thrown) {
    const status = link.status ?? link.statusCode
    if (typeof status === 'number') failure.status ??= status
    if (typeof link.code === 'string') failure.code ??= link.code
    if (typeof link.type === 'string') failure.type ??= link.type
  }
  return failure
}

/** For an error that a server put in the body of a 200. */
export function failureInBody(error: unknown): ProviderError {
  const { message, code, type } = (typeof error === 'object' && error ? error : { message: error }) as Thrown & {
    message?: unknown
  }
  const statuses: Record<string, number> = { server_error: 500, rate_limit_exceeded: 429, insufficient_quota: 429 }
  const name = [code, type].find((value) => typeof value === 'string')
  return new ProviderError({
    message: `the server answered with an error: ${typeof message === 'string' ? message : JSON.stringify(error)}`,
    status: typeof code === 'number' ? code : (statuses[name ?? ''] ?? 200),
    code: name,
  })
}

export function notAReply(body: unknown, api: string): ProviderError {
  const start = (typeof body === 'string' ? body : (JSON.stringify(body) ?? '')).slice(0, 120).replace(/\s+/g, ' ')
  return new ProviderError({
    message: `the answer is not a ${api} reply (${start ? `it starts: ${start}` : 'it is empty'}). Check the base URL and \`api\`.`,
    status: 200,
  })
}
