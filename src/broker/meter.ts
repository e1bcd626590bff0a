import type { Completion } from '../core/messages.js'
import type { Answer } from '../core/records.js'
import type { Lane } from './lane.js'
import { costsOf, plainUsage, type Prices, type Tariff } from './pricing.js'

/** Reserved for the one request that is sent before any reply has shown the model's length. */
const FIRST_OUTPUT_TOKENS = 256
/** While attempts are billed and none tells its length, the guess grows fast, so that few fit under a cap. */
const BLIND_GROWTH = 4

/** What one model's attempts may cost, and what they did. */
export class Meter {
  /** The one asked for, and any other that the server has used. */
  private readonly tariffs = new Set<Tariff>()

  constructor(
    private readonly lane: Lane,
    private readonly prices: Prices,
    private outputLimit: number | undefined,
  ) {
    const asked = prices()
    if (asked) this.tariffs.add(asked)
  }

  /** An upper bound on a request's cost when the model has a token limit, and a generous guess otherwise. */
  reservationUsd(requestBytes: number): number | null {
    if (this.tariffs.size === 0) return null
    const { largest, blindAttempts } = this.lane
    const guess = 2 * largest.outputTokens || FIRST_OUTPUT_TOKENS * BLIND_GROWTH ** blindAttempts
    const usage = plainUsage(requestBytes, this.outputLimit ?? guess)
    let most = largest.usd
    for (const tariff of this.tariffs) most = Math.max(most, tariff(usage))
    return most
  }

  /** Prices an attempt, and learns from it for the reservations to come. */
  measure(used: Pick<Completion, 'usage' | 'returnedModel' | 'serviceTier'>): Pick<Answer, 'costUsd' | 'billedUsd'> {
    const tariff = this.prices(used)
    const costs = costsOf(tariff, used.usage)
    const outputTokens = used.usage?.outputTokens ?? 0
    if (tariff) this.tariffs.add(tariff)
    // A limit that the server does not keep bounds nothing.
    if (outputTokens > (this.outputLimit ?? Infinity)) this.outputLimit = undefined
    this.lane.used(outputTokens, Math.max(costs.costUsd ?? 0, costs.billedUsd ?? 0))
    return costs
  }
}
