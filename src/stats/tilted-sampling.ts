import type { RandomGenerator } from 'pure-rand/types/RandomGenerator'
import type { Distribution } from './distribution.js'
import { randomStream, uniform } from './random.js'

/** The parts, with each value's chance multiplied by e^(strength × value). */
interface Tilt {
  strength: number
  /** Each part's running total of tilted chances, not normalised. */
  cumulative: Float64Array[]
  /** The logarithm of the sum's moment-generating function, which undoes the tilt. */
  logScale: number
  mean: number
  variance: number
}

/**
 * Estimates the chance that independent parts sum to at least `target`, by importance sampling.
 * Draws are tilted to land near the target and weighted back, so a p of 0.00001 is resolved to a few percent,
 * as a corrected threshold needs, where plain shuffling would take millions of draws.
 */
export function sampleTail(parts: readonly Distribution[], target: number, seed: number): number {
  const { strength, cumulative, logScale } = tiltTowards(parts, target)
  // Near a threshold, 2,000 tilted draws are more precise than 10,000 plain ones.
  const sums = new Float64Array(parts.length > 100 ? 2000 : 10_000)
  const random = randomStream(seed)
  parts.forEach((part, index) => addDraws(sums, part.values, cumulative[index]!, random))
  // The observed sum counts as a draw, so that p is never 0. Without a tilt this is (1 + hits) / (1 + draws).
  let hits = 1
  for (const total of sums) if (total >= target) hits += Math.exp(strength * (target - total))
  return (Math.exp(logScale - strength * target) * hits) / (1 + sums.length)
}

/** Newton's method, kept within a bracket. Any tilt gives a fair estimate, so a rough one will do. */
function tiltTowards(parts: readonly Distribution[], target: number): Tilt {
  const cumulative = parts.map(({ values }) => new Float64Array(values.length))
  let current = tilt(parts, 0, cumulative)
  if (current.mean >= target) return current
  let [weak, strong] = [0, Infinity]
  for (let step = 0; step < 40; step++) {
    const gap = target - current.mean
    if (gap * gap <= 0.1 * current.variance) break
    if (gap > 0) weak = current.strength
    else strong = current.strength
    const newton = current.strength + gap / current.variance
    const next = newton > weak && newton < strong ? newton : (weak + strong) / 2
    if (!Number.isFinite(next)) break
    current = tilt(parts, next, cumulative)
  }
  return current
}

function tilt(parts: readonly Distribution[], strength: number, cumulative: Float64Array[]): Tilt {
  const result = { strength, cumulative, logScale: 0, mean: 0, variance: 0 }
  parts.forEach(({ values, chances }, part) => {
    const running = cumulative[part]!
    const top = values[values.length - 1]!
    let [total, first, second] = [0, 0, 0]
    for (let index = 0; index < values.length; index++) {
      // Measured from the top, so that the exponential cannot overflow.
      const value = values[index]! - top
      const chance = strength === 0 ? chances[index]! : chances[index]! * Math.exp(strength * value)
      running[index] = total += chance
      first += chance * value
      second += chance * value * value
    }
    result.logScale += strength * top + Math.log(total)
    result.mean += top + first / total
    result.variance += Math.max(0, second / total - (first / total) ** 2)
  })
  return result
}

function addDraws(sums: Float64Array, values: number[], cumulative: Float64Array, random: RandomGenerator): void {
  const total = cumulative[values.length - 1]!
  // Where to start looking for each slice of the unit range, so that a draw seldom takes a second step.
  const starts = new Int32Array(Math.max(256, 2 * values.length))
  for (let slice = 0, index = 0; slice < starts.length; slice++) {
    while (cumulative[index]! < (slice / starts.length) * total) index++
    starts[slice] = index
  }
  for (let draw = 0; draw < sums.length; draw++) {
    const position = uniform(random)
    let index = starts[Math.floor(position * starts.length)]!
    while (cumulative[index]! < position * total) index++
    sums[draw]! += values[index]!
  }
}
