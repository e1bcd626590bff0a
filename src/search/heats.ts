import type { Contest } from '../analysis/held-out/contest.js'
import { sumOf } from '../core/collections.js'
import { reachOf } from '../stats/gap.js'
import type { Lab, Steps } from './lab.js'
import type { Variant } from './variants/original.js'
import type { Recipe } from './variants/recipe.js'

export interface Candidate extends Variant {
  recipe: Recipe
}

const FEWEST_CASES = 8
const FINALISTS = 2

/** Leaves out the cases that either shows as examples, since it has been told their answers. */
export function fairContest(
  lab: Lab,
  before: Candidate,
  after: Candidate,
  ids: readonly string[],
): Contest | undefined {
  const shown = new Set([before, after].flatMap(({ recipe }) => recipe.examples.map(({ testCase }) => testCase.id)))
  return lab.compare(
    before,
    after,
    ids.filter((id) => !shown.has(id)),
  )
}

/**
 * Races candidates against the best so far, on a few cases and then on twice as many. Each heat drops the worse half,
 * but spares the one that best makes up for the leader. Gives those that ran on all of `ids`.
 */
export async function* heats(
  lab: Lab,
  best: Candidate,
  entered: Candidate[],
  ids: string[],
  allowance: number,
): Steps<Candidate[]> {
  const floor = lab.left - allowance
  let field = entered
  let size = Math.max(FEWEST_CASES, Math.floor(Math.min(ids.length / 4, allowance / (3 * field.length))))
  for (; field.length > 0; size *= 2) {
    const isLast = size > (2 * ids.length) / 3
    const cases = isLast ? ids : ids.slice(0, size)
    // Enough stays for one of them to reach the end.
    const fits = (): boolean => lab.price(field, cases) + ids.length - cases.length <= lab.left - floor
    while (field.length > 1 && !fits()) field = field.slice(0, -1)
    if (!(yield* lab.measure(field, cases))) return []
    const ranked = field
      .flatMap((one) => {
        const result = fairContest(lab, best, one, cases)
        return result && result.gap.mean + reachOf(result.gap, 0.1) > 0 ? { one, gain: result.gap.mean } : []
      })
      .sort((a, b) => b.gain - a.gain || a.one.tokens - b.one.tokens)
    if (isLast) return ranked.map(({ one }) => one)
    // One heat is too few cases to give up on an edit that has changed nothing yet.
    const hopeful = ranked.filter(({ gain }) => gain > 0 || size < ids.length / 3).map(({ one }) => one)
    const ahead = hopeful.slice(0, Math.max(FINALISTS, Math.ceil(field.length / 2)))
    const spared = ahead[0] && complementOf(lab, [best, ...ahead], hopeful.slice(ahead.length), cases)
    field = spared ? [...ahead, spared] : ahead
  }
  return []
}

/** The one that wins the most on cases that none of `leaders` does as well on. One such case may be luck. */
export function complementOf(
  lab: Lab,
  leaders: Candidate[],
  others: Candidate[],
  ids: readonly string[],
): Candidate | undefined {
  const theirs = leaders.map((one) => lab.scoresOf(one))
  const wins = others.map((one) => {
    const own = lab.scoresOf(one)
    for (const { testCase } of one.recipe.examples) own.delete(testCase.id)
    const leads = ids
      .map((id) => (own.get(id) ?? 0) - Math.max(...theirs.map((scores) => scores.get(id) ?? 1)))
      .filter((lead) => lead > 0)
    return { one, count: leads.length, total: sumOf(leads, (lead) => lead) }
  })
  return wins.filter(({ count }) => count > 1).sort((a, b) => b.total - a.total)[0]?.one
}
