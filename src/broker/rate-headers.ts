type Headers = Record<string, string>

/** The wait that a server asks for, in milliseconds. */
export function retryAfterMs(headers: Headers): number | undefined {
  const exact = Number.parseFloat(headers['retry-after-ms'] ?? '')
  if (exact >= 0) return exact
  const value = headers['retry-after']?.trim()
  if (!value) return undefined
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000
  return Number.isNaN(wait) ? undefined : Math.max(0, wait)
}

/** How long until an allowance that the headers call spent comes back. Limits of −1 or 0 mean "not told". */
export function exhaustedForMs(headers: Headers, tokensPerRequest: number): number | undefined {
  const waits = Object.entries({ requests: 1, tokens: tokensPerRequest }).map(([unit, needed]) => {
    const told = (what: string): string | undefined =>
      headers[`x-ratelimit-${what}-${unit}`] ?? headers[`anthropic-ratelimit-${unit}-${what}`]
    const remaining = Number.parseFloat(told('remaining') ?? '')
    const spent = Number(told('limit') ?? 1) > 0 && remaining >= 0 && remaining < needed
    return spent ? durationMs(told('reset') ?? '') : 0
  })
  return Math.max(...waits) || undefined
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

/** Reads `20ms`, `1.5s`, `6m0s`, bare seconds, or Anthropic's moment. */
function durationMs(text: string): number {
  if (/^\d{4}-\d\d-/.test(text)) return Math.max(0, Date.parse(text) - Date.now()) || 0
  let total = 0
  for (const [, amount, unit] of text.matchAll(/(-?[\d.]+)(ms|s|m|h)?/g))
    total += Number(amount) * (UNIT_MS[unit ?? 's'] ?? 0)
  return total > 0 ? total : 0
}
