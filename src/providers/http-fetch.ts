import http from 'node:http'
import https from 'node:https'
import type { BrokerAttempt } from '../core/messages.js'

/** The SDK hands a request's `fetchOptions` on to its `fetch`. */
export interface FetchOptions {
  attempt: BrokerAttempt
}

/**
 * A `fetch` for the SDK's plain JSON requests. Node's own spends most of a request's CPU on web streams, and gives up
 * on a slow model after five minutes. This one follows no redirect, so a key goes only where it was sent.
 */
export function httpFetch(headersFor: (sdkHeaders: Record<string, string>) => Record<string, string>): typeof fetch {
  // A model's requests differ only in their bodies.
  let headers: Record<string, string> | undefined
  return (url, init) =>
    new Promise((resolve, reject) => {
      const target = url as string
      const { method, body, attempt } = init as RequestInit & FetchOptions
      headers ??= headersFor(Object.fromEntries(init?.headers as Headers))
      const request = (target.startsWith('https:') ? https : http).request(target, { method, headers }, (response) => {
        let text = ''
        attempt.onHeaders(response.headers as Record<string, string>)
        response.setEncoding('utf8')
        response.on('data', (chunk: string) => (text += chunk))
        response.on('error', reject)
        response.on('end', () => resolve(bufferedResponse(target, response, text)))
      })
      request.on('error', reject)
      request.end(body)
      attempt.onAbort(() => request.destroy())
    })
}

/** As much of a `Response` as the SDK reads. The broker has had the other headers. */
function bufferedResponse(url: string, response: http.IncomingMessage, text: string): Response {
  const status = response.statusCode ?? 0
  return {
    url,
    status,
    ok: status >= 200 && status < 300,
    headers: JSON_TYPE,
    body: null,
    text: async () => text,
    // Whatever the stated type: some servers send their JSON as plain text, and a proxy's page is shown as text.
    json: async () => (text.trimStart().startsWith('{') ? (JSON.parse(text) as unknown) : text),
  } as Response
}

const JSON_TYPE = new Map([['content-type', 'application/json']]) as unknown as Headers
