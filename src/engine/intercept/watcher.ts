import { type Watcher, watched } from '../../core/tap.js'
import { mayBeModelCall } from '../../providers/model-call.js'
import { divertHttp, divertHttp2 } from './divert.js'

/** Answers a request that may be a model call. `network` sends it the way that its client would have. */
export type Relay = (network: typeof fetch, ...request: Parameters<typeof fetch>) => Promise<Response>

/** Runs the user's code so that its model calls go to `relay`. Any other request is left as it is. */
export function intercepted<T>(relay: Relay | undefined, code: () => T): T {
  return relay ? watched(watcherFor(relay), code) : code()
}

function watcherFor(given: Relay): Watcher {
  const relay: Relay = (...request) => watched(undefined, () => given(...request))
  return {
    fetch(network, target, init) {
      const { method, url } = target instanceof Request ? target : { method: 'GET', url: String(target) }
      return isCandidate(init?.method ?? method, url) ? relay(network, target, init) : undefined
    },
    http(agent, request, options) {
      // msw and nock answer from an agent of their own, and a mock's reply must not be cached as a model's.
      if ('customAgent' in agent || !isCandidate(request.method, `http://host${options.path}`)) return false
      watched(undefined, () => divertHttp(agent, request, options, relay))
      return true
    },
    http2: (session, origin, headers) =>
      isCandidate(String(headers[':method']), `http://host${String(headers[':path'])}`)
        ? watched(undefined, () => divertHttp2(session, origin, headers, relay))
        : undefined,
  }
}

function isCandidate(method: string, url: string): boolean {
  return method.toUpperCase() === 'POST' && URL.canParse(url) && mayBeModelCall(new URL(url).pathname)
}
