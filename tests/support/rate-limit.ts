/** Three ways in which servers enforce a number of requests a window. Each says whether to admit one at a time. */

/** Refused requests count too. */
export function slidingLimit(limit: number, windowMs = 1000) {
  const arrivals: number[] = []
  return (now: number) => {
    while (arrivals.length > 0 && arrivals[0] <= now - windowMs) arrivals.shift()
    return arrivals.push(now) <= limit
  }
}

export function fixedLimit(limit: number, windowMs = 1000) {
  let [window, count] = [-1, 0]
  return (now: number) => {
    if (Math.floor(now / windowMs) !== window) [window, count] = [Math.floor(now / windowMs), 0]
    return ++count <= limit
  }
}

export function bucketLimit(limit: number, windowMs = 1000) {
  let [tokens, last] = [limit, 0]
  return (now: number) => {
    tokens = Math.min(limit, tokens + ((now - last) * limit) / windowMs)
    last = now
    if (tokens < 1) return false
    tokens--
    return true
  }
}
