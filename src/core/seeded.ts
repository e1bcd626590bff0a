import { hash } from './hash.js'

/** Numbers from 0 to 1 that depend on the key alone. */
export function seededRandom(key: string): () => number {
  let drawn = 0
  return () => Number.parseInt(hash(`${key}:${drawn++}`).slice(0, 12), 16) / 2 ** 48
}

/** A shuffle in which an item's place depends on its own key, so that adding one leaves the others in order. */
export function seededOrder<T>(items: readonly T[], seed: number, keyOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: hash(`${seed}:${keyOf(item)}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item)
}
