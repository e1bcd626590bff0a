import { bareName, isRecord } from '../core/values.js'
import type { ModelSpec } from '../core/model.js'

/** Options of other clients, and slips for ours. As settings they would be stored, and sent to the wrong server. */
const NOT_SETTINGS = new Map([
  ...['baseurl', 'apibase', 'endpoint', 'url'].map((name) => [name, 'Write `baseURL`.'] as const),
  ...['apikey', 'key', 'token'].map((name) => [name, 'Write `apiKey`.'] as const),
  ...['defaultheaders', 'extraheaders'].map((name) => [name, 'Write `headers`.'] as const),
  ['timeout', 'Write `timeoutMs`.'],
  ['maxretries', 'Use the option `retries` of the plugin.'],
])

const PRICES = ['input', 'output', 'cachedInput', 'cacheWrite']

/** What is wrong with the options of `openai`. No fault shows a value, since it could be a key. */
export function openaiFaults(api: unknown, settings: Record<string, unknown>): string[] {
  const faults = Object.keys(settings).flatMap((name) => {
    const advice = NOT_SETTINGS.get(bareName(name))
    return advice ? `has no option \`${name}\`. ${advice}` : []
  })
  if (api !== undefined && api !== 'responses' && api !== 'chat') faults.push('takes "responses" or "chat" as `api`.')
  if (settings.stream) faults.push('cannot `stream`: only whole replies are graded.')
  if (Number(settings.n) > 1) faults.push('would pay for `n` replies and grade one. Use `trials`.')
  return faults
}

/** What is wrong with the options that all models share. A cost that is not a number would slip past any limit. */
export function specFaults({ price, limits }: ModelSpec): string[] {
  const faults = Object.entries(limits).flatMap(([name, value]: [string, unknown]) =>
    value === undefined || (typeof value === 'number' && value > 0) ? [] : `takes a number above 0 as \`${name}\`.`,
  )
  if (price !== undefined && !isPrice(price))
    faults.push('takes { input, output, cachedInput?, cacheWrite? } as `price`, in dollars per million tokens.')
  return faults
}

function isPrice(price: unknown): boolean {
  if (!isRecord(price)) return false
  const given = Object.keys(price).filter((name) => price[name] !== undefined)
  return ['input', 'output', ...given].every(
    (name) => PRICES.includes(name) && Number.isFinite(price[name]) && Number(price[name]) >= 0,
  )
}
