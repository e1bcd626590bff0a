import type { ModelSpec } from '../core/model.js'
import type { Price, Usage } from '../core/messages.js'

/** Dollars for some usage, with the provider's cache discounts. */
export type Tariff = (usage: Usage) => number

const LOCAL_HOST = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/

/** The model's own price, else the price list's for its provider, else `null`: unknown is never free. */
export async function tariffOf(spec: ModelSpec): Promise<Tariff | null> {
  if (spec.price) return tariffAt(spec.price)
  // The provider is always named, or a local model would get the price of a hosted one with its id.
  const hosted = spec.endpoint.startsWith('http') && !LOCAL_HOST.test(spec.endpoint)
  if (!hosted && !spec.priceProvider) return null
  const provider = spec.priceProvider ? { providerId: spec.priceProvider } : { providerApiUrl: spec.endpoint }
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices')
  const found = findProvider(provider)
  if (!found) return null
  const priceOf = (usage: Usage): number | undefined => {
    const cached = Math.min(usage.cachedTokens, usage.inputTokens)
    const tokens = {
      input_tokens: usage.inputTokens,
      cache_read_tokens: cached,
      cache_write_tokens: Math.min(usage.cacheWriteTokens, usage.inputTokens - cached),
      output_tokens: usage.outputTokens,
    }
    return calcPrice(tokens, spec.id, { providerId: found.id })?.total_price
  }
  return priceOf(plainUsage(1, 1)) === undefined ? null : (usage) => priceOf(usage) ?? 0
}

function tariffAt({ input, output, cachedInput = input, cacheWrite = input }: Price): Tariff {
  return ({ inputTokens, cachedTokens, cacheWriteTokens, outputTokens }) => {
    const fresh = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens)
    return (fresh * input + cachedTokens * cachedInput + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6
  }
}

/** Usage with nothing cached. */
export function plainUsage(inputTokens: number, outputTokens: number): Usage {
  return {
    inputTokens,
    outputTokens,
    cachedTokens: 0,
    cacheWriteTokens: 0,
    reasoningTokens: 0,
    totalTokens: inputTokens + outputTokens,
  }
}

/** The provider's own prompt cache makes later trials cheaper, so prompts are compared without it. */
export function costsOf(
  tariff: Tariff | null,
  usage: Usage | null,
): { costUsd: number | null; billedUsd: number | null } {
  if (!tariff || !usage) return { costUsd: null, billedUsd: null }
  const billedUsd = tariff(usage)
  const discounted = usage.cachedTokens > 0 || usage.cacheWriteTokens > 0
  return { costUsd: discounted ? tariff(plainUsage(usage.inputTokens, usage.outputTokens)) : billedUsd, billedUsd }
}
