import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus'
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator'

/** One of a seed's streams, which do not overlap. */
export function randomStream(seed: number, stream = 0): RandomGenerator {
  const random = xoroshiro128plus(seed)
  // Stream 0 jumps too: a fresh generator's first outputs are nearly the same for neighbouring seeds.
  for (let jumps = 0; jumps <= stream; jumps++) random.jump()
  return random
}

/** Strictly between 0 and 1, so that its logarithm is finite. */
export function uniform(random: RandomGenerator): number {
  return ((random.next() >>> 0) + 0.5) / 4_294_967_296
}
