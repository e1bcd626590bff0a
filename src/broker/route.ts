import type { ModelSpec } from '../core/model.js'
import type { BrokerProvider } from '../core/messages.js'
import { readSettings } from '../providers/settings.js'
import type { Lane } from './lane.js'
import { plainUsage, type Tariff } from './pricing.js'

/** What it takes to send to one model. Made at the first cache miss, so a cached run needs no key and no SDK. */
export interface Route {
  lane: Lane
  tariff: Tariff | null
  maxTokens: number | undefined
  provider?: BrokerProvider
}

/** Reserved for the one request that is sent before any reply has shown the model's length. */
const FIRST_OUTPUT_TOKENS = 256

export async function openRoute(spec: ModelSpec, lane: Lane, tariff: Tariff | null, isCapped: boolean): Promise<Route> {
  const route = { lane, tariff, maxTokens: readSettings(spec.settings).maxTokens }
  const { connection } = spec
  if (isCapped && !tariff && spec.kind === 'real') lane.stop(unpricedUnderCap(spec))
  if (spec.launch) {
    const { commandProvider } = await import('../providers/command-process.js')
    return { ...route, provider: commandProvider(spec.launch) }
  }
  if (!connection) return route
  if (connection.keyVariable && !connection.apiKey) {
    lane.stop(`${spec.name} needs a key: set ${connection.keyVariable} in the environment or in .env.`)
    return route
  }
  const { openaiProvider } = await import('../providers/openai-client.js')
  return { ...route, provider: openaiProvider(spec, connection) }
}

export function unpricedUnderCap(spec: ModelSpec): string {
  if (spec.launch) return `MAX_COST cannot hold ${spec.name}, since a command reports no usage. Run it without a cap.`
  return `MAX_COST cannot hold ${spec.name}, whose price is not known. Give it \`price: { input, output }\`, in dollars per million tokens.`
}

/** An upper bound on a request's cost when the model has a token limit, and a generous guess otherwise. */
export function reservationUsd({ lane, tariff, maxTokens }: Route, requestBytes: number): number {
  if (!tariff) return 0
  const outputTokens = maxTokens ?? (2 * lane.largest.outputTokens || FIRST_OUTPUT_TOKENS)
  return Math.max(tariff(plainUsage(requestBytes, outputTokens)), lane.largest.usd)
}
