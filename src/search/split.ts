import type { Case } from '../core/case.js'
import { hash } from '../core/hash.js'
import { FEWEST_TO_PROVE, HALVED_FROM, type PlannedSearch } from '../core/search-plan.js'
import { seededOrder } from '../core/seeded.js'
import { quoteDetector } from './variants/copies.js'

/** The share of the requests that the final test may take for more trials, and for its first. */
const TEST_SHARE = { more: 0.4, first: 0.5 }
/** A final test of 20 cases, and as much again for the search. */
export const FEWEST_REQUESTS = 80

interface Limits {
  seed: number
  /** For each model. */
  requests: number
  trials: number
}

/** Divides the cases, and the requests, between the search and the final test. Twins have the same `askedIn`. */
export function splitCases(
  cases: readonly Case[],
  source: string,
  { seed, requests, trials }: Limits,
  askedIn = ({ input, history }: Case): unknown => [input, history],
): Pick<PlannedSearch, 'searchCases' | 'heldOut' | 'testTrials'> {
  const ordered = seededOrder(cases, seed, ({ id }) => id)
  const share = cases.length < FEWEST_TO_PROVE ? 1 : cases.length < HALVED_FROM ? 1 / 3 : 1 / 2
  const own = ordered.slice(0, Math.round(share * cases.length))
  // A case is not unseen if the search has its twin, and is no fair test or guide if the prompt already shows it.
  const contents = new Map(cases.map((testCase) => [testCase, hash(askedIn(testCase))]))
  const seen = new Set(own.map((testCase) => contents.get(testCase)))
  const isQuoted = quoteDetector(source)
  const fair = ordered.filter((testCase) => !isQuoted(testCase))
  const usable = fair.length >= cases.length / 2 ? fair : ordered
  const idsOf = (isSeen: boolean): string[] =>
    usable.filter((testCase) => seen.has(contents.get(testCase)) === isSeen).map(({ id }) => id)

  const heldOut = idsOf(false).slice(0, Math.floor((TEST_SHARE.first * requests) / 2))
  const affordable = Math.floor((TEST_SHARE.more * requests) / (2 * heldOut.length))
  return { searchCases: idsOf(true), heldOut, testTrials: Math.max(1, Math.min(trials, affordable)) }
}
