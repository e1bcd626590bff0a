import { ProviderError, type Thrown } from '../core/failure.js'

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
