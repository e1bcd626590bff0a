import type { ModelSpec } from '../core/model.js'
import type { Completion, Price, Usage } from '../core/messages.js'
import { isLocal, vendorAt } from '../providers/hosts.js'

/** Dollars for some usage, with the provider's cache discounts. */
export type Tariff = (usage: Usage) => number

/** A model's tariff for what a reply says of itself, or else for what is asked. `null` is unknown, never free. */
export type Prices = (served?: Pick<Completion, 'returnedModel' | 'serviceTier'>) => Tariff | null

/** The tariff that is known before any request. */
export async function tariffOf(spec: ModelSpec): Promise<Tariff | null> {
  return (await pricesOf(spec))()
}

/** The model's own price, else the price list's for its provider. */
export async function pricesOf(spec: ModelSpec): Promise<Prices> {
  const own = spec.price ? tariffAt(spec.price) : null
  // The provider is always named, or a local model would get the price of a hosted one with its id.
  const hosted = spec.endpoint.startsWith('http') && !isLocal(spec.endpoint)
  if (own || (!hosted && !spec.priceProvider)) return () => own
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices')
  const named = spec.priceProvider ?? vendorAt(spec.endpoint)
  const providerId = findProvider(named ? { providerId: named } : { providerApiUrl: spec.endpoint })?.id
  if (!providerId) return () => null

  const known = new Map<string, Tariff | null>()
  const listed = (model: string, tier: string | undefined): Tariff | null => {
    const key = `${model} ${tier}`
    if (!known.has(key)) {
      const options = { providerId, priceContext: tier ? { service_tier: tier } : undefined }
      const priceOf = (usage: Usage): number | undefined => calcPrice(listedUsage(usage), model, options)?.total_price
      known.set(key, priceOf(plainUsage(1, 1)) === undefined ? null : (usage) => priceOf(usage) ?? 0)
    }
    return known.get(key) ?? null
  }
  return ({ returnedModel, serviceTier = spec.serviceTier } = {}) =>
    // On Azure the id is the name of a deployment, which can be anything.
    (providerId === 'azure' && returnedModel ? listed(returnedModel, serviceTier) : null) ??
    listed(spec.id, serviceTier)
}

function listedUsage({ inputTokens, cachedTokens, cacheWriteTokens, outputTokens }: Usage): Record<string, number> {
  const cached = Math.min(cachedTokens, inputTokens)
  return {
    input_tokens: inputTokens,
    cache_read_tokens: cached,
    cache_write_tokens: Math.min(cacheWriteTokens, inputTokens - cached),
    output_tokens: outputTokens,
  }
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
