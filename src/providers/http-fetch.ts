import http from 'node:http'
import https from 'node:https'

/**
 * A `fetch` for the SDK's plain JSON requests. Node's own spends most of a request's CPU on web streams, and gives up
 * on a slow model after five minutes. This one follows no redirect, so a key goes only where it was sent.
 */
export function httpFetch(headersFor: (sdkHeaders: Record<string, string>) => Record<string, string>): typeof fetch {
  return (url, init = {}) =>
    new Promise((resolve, reject) => {
      const target = url as string
      const options = {
        method: init.method,
        headers: headersFor(Object.fromEntries(init.headers as Headers)),
        signal: init.signal ?? undefined,
      }
      const request = (target.startsWith('https:') ? https : http).request(target, options, (response) => {
        const chunks: Buffer[] = []
        response.on('data', (chunk: Buffer) => chunks.push(chunk))
        response.on('error', reject)
        response.on('end', () => resolve(bufferedResponse(target, response, Buffer.concat(chunks).toString())))
      })
      request.on('error', reject)
      request.end(init.body)
    })
}

/** As much of a `Response` as the SDK reads. */
function bufferedResponse(url: string, response: http.IncomingMessage, text: string): Response {
  const status = response.statusCode ?? 0
  return {
    url,
    status,
    ok: status >= 200 && status < 300,
    headers: new Headers(response.headers as Record<string, string>),
    body: null,
    text: async () => text,
    json: async () => JSON.parse(text) as unknown,
  } as Response
}
