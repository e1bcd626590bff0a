import { getProxyForUrl } from 'proxy-from-env'

/** A `fetch` that goes through the proxy that the environment names, unless its caller has chosen a way itself. */
export function throughProxy(direct: typeof fetch): typeof fetch {
  return (target, init) => {
    const proxy = getProxyForUrl(target instanceof Request ? target.url : String(target))
    return (!proxy || (init && 'dispatcher' in init) ? direct : overNodeHttp(proxy))(target, init)
  }
}

/** A `fetch` that sends as our own client does: whole, and following no redirect. */
export function overNodeHttp(proxy: string | undefined): typeof fetch {
  return async (target, init) => {
    const request = new Request(target, init)
    const { send } = await import('./http.js')
    const { status, headers, bytes } = await send(request.url, {
      method: request.method,
      headers: { ...Object.fromEntries(request.headers), 'accept-encoding': 'identity' },
      body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
      proxy,
      signal: init?.signal ?? request.signal,
    })
    return new Response(bytes.length > 0 ? new Uint8Array(bytes) : null, { status, headers })
  }
}
