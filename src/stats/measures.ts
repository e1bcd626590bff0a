import { bootstrap } from './bootstrap.js'
import { differences, pairCases, type Interval, type Matrix, type SeedOption } from './matrix.js'

/** b − a of an unbounded measure, such as tokens, over the cases that have it on both sides. `null` when none has. */
export function measureDifference(a: Matrix, b: Matrix, { seed = 0 }: SeedOption = {}): Interval | null {
  const gaps = differences(pairCases(a, b))
  return gaps.length > 0 ? bootstrap(gaps, 'none', seed) : null
}
