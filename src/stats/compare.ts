import { bootstrap } from './bootstrap.js'
import { differences, pairScores, type Interval, type Matrix, type SeedOption } from './matrix.js'
import { verdictMde } from './mde.js'
import { ascending, sum } from './moments.js'
import { SLACK, upperTail } from './tail.js'

export interface Comparison {
  /** b − a over the cases scored in both, with a 95% interval. */
  diff: Interval
  /** Two-sided: the larger of the sign-flip p and the bootstrap's. */
  p: number
  /** The smallest difference that this many cases would show four times in five. */
  mde: number
}

/** Whether b is better than a on cases like these. Row i of both matrices is the same case. */
export function compare(a: Matrix, b: Matrix, { seed = 0 }: SeedOption = {}): Comparison {
  const gaps = differences(pairScores(a, b))
  const { interval, p } = bootstrap(gaps, 'difference', seed)
  return { diff: interval, p: Math.max(p, signFlip(gaps, seed)), mde: verdictMde(gaps) }
}

/** The two-sided p of differences whose signs are coin flips. */
export function signFlip(gaps: readonly number[], seed: number): number {
  const total = (sign: number): number => sum(ascending(gaps.map((gap) => Math.max(0, sign * gap))))
  const observed = Math.abs(total(1) - total(-1))
  if (observed <= SLACK) return 1
  const flips = gaps
    .map(Math.abs)
    .filter((size) => size > 0)
    .map((size) => ({ values: [-size, size], chances: [0.5, 0.5] }))
  return Math.min(1, 2 * upperTail(flips, observed, seed))
}
