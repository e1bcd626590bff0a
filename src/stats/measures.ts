import { bootstrap } from './bootstrap.js'
import { caseMeans, differences, pairCases, type Interval, type Matrix, type SeedOption } from './matrix.js'

/** The mean and 95% interval of an unbounded measure, such as tokens, cost or latency. `null` without values. */
export function measureInterval(values: Matrix, { seed = 0 }: SeedOption = {}): Interval | null {
  const means = caseMeans(values)
  return means.length > 0 ? bootstrap(means, 'none', seed).interval : null
}

/** b − a of an unbounded measure, over the cases that have it on both sides. `null` when none has. */
export function measureDifference(a: Matrix, b: Matrix, { seed = 0 }: SeedOption = {}): Interval | null {
  const gaps = differences(pairCases(a, b))
  return gaps.length > 0 ? bootstrap(gaps, 'none', seed).interval : null
}
