import { useEffect, useState } from 'preact/hooks'

/** What is open, by name. It lives in the address, so that a link can point at a case. */
export type Route = Partial<Record<'eval' | 'case' | 'model' | 'prompt', string>>

export function useRoute(): [Route, (route: Route) => void] {
  const [route, setRoute] = useState(readRoute)
  useEffect(() => {
    const follow = (): void => setRoute(readRoute())
    addEventListener('hashchange', follow)
    return () => removeEventListener('hashchange', follow)
  }, [])
  const go = (next: Route): void => {
    setRoute(next)
    try {
      history.replaceState(null, '', `#${new URLSearchParams(next)}`)
    } catch {
      // A sandboxed frame may not change its address. The page works without.
    }
  }
  return [route, go]
}

function readRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)))
}
