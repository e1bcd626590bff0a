import { binomialChance } from './binomial.js'
import { mix, negate, NOTHING, transform, ZERO, type Distribution } from './distribution.js'
import type { PairedCase } from './matrix.js'
import { ascending, mean, sum, ties } from './moments.js'

/** A case's drop, a − b: the one seen, and those of all ways to deal its trials out to the two sides. */
export interface Shuffled {
  observed: number
  drops: Distribution
}

const MOST_SUMS = 1024

export function shuffleCases(pairs: readonly PairedCase[]): Shuffled[] {
  // Scores take few values, so many cases hold the same ones.
  const known = new Map<string, Shuffled>()
  return pairs.map((pair) => {
    const key = `${pair.a.join()} ${pair.b.join()}`
    const shuffled = known.get(key) ?? shuffle(pair, MOST_SUMS) ?? shuffle(coarsen(pair), Infinity)!
    known.set(key, shuffled)
    return shuffled
  })
}

/** The same case with its sides swapped, so that a rise is a drop. */
export function reversed({ observed, drops }: Shuffled): Shuffled {
  return { observed: -observed, drops: negate(drops) }
}

function shuffle({ a, b }: PairedCase, mostSums: number): Shuffled | null {
  const pooled = ascending([...a, ...b])
  if (pooled[0] === pooled[pooled.length - 1]) return { observed: 0, drops: ZERO }
  const few = Math.min(a.length, b.length)
  const sums = subsetSums(pooled, few, mostSums)
  if (!sums) return null
  const total = sum(pooled)
  const leads = transform(sums, (part) => part / few - (total - part) / (pooled.length - few))
  return { observed: mean(a) - mean(b), drops: few === a.length ? leads : negate(leads) }
}

/**
 * Rounds many continuous scores to a grid, so that their sums stay few. The grid does not depend on
 * which side a score is on, so the test stays exact, for scores that moved by a fraction of their range.
 */
function coarsen({ a, b }: PairedCase): PairedCase {
  const lowest = Math.min(a[0]!, b[0]!)
  const steps = Math.max(8, Math.floor(MOST_SUMS / Math.min(a.length, b.length)))
  const step = (Math.max(a[a.length - 1]!, b[b.length - 1]!) - lowest) / steps
  const round = (score: number): number => lowest + Math.round((score - lowest) / step) * step
  return { a: a.map(round), b: b.map(round) }
}

/** The sum of `size` values picked at random. `null` if it takes more than `mostSums` values. */
function subsetSums(sorted: number[], size: number, mostSums: number): Distribution | null {
  // Picking each value on its own, and keeping the outcomes of the right size, makes all subsets equally likely.
  const rate = size / sorted.length
  let bySize = [ZERO]
  let left = sorted.length
  for (const { value, count } of ties(sorted)) {
    left -= count
    const chances = Array.from({ length: count + 1 }, (_, picked) => binomialChance(picked, count, rate))
    const next: Distribution[] = []
    for (let held = 0; held < bySize.length; held++) {
      const sums = bySize[held]
      if (!sums) continue
      for (let picked = Math.max(0, size - held - left); picked <= Math.min(count, size - held); picked++) {
        const mixed = mix(next[held + picked] ?? NOTHING, sums, picked * value, chances[picked]!)
        if (mixed.values.length > mostSums) return null
        next[held + picked] = mixed
      }
    }
    bySize = next
  }
  const { values, chances } = bySize[size]!
  const total = sum(chances)
  return { values, chances: chances.map((chance) => chance / total) }
}
