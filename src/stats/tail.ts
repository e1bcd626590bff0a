import { convolve, ZERO, type Distribution } from './distribution.js'
import { sampleTail } from './tilted-sampling.js'

/** A statistic this close to the observed one counts as a tie. */
export const SLACK = 1e-9

/**
 * The chance that independent parts sum to at least `observed`. Every permutation test here is one of these.
 * It is exact when the sum takes few values, as with pass/fail scores on a few dozen cases, and sampled otherwise.
 */
export function upperTail(parts: readonly Distribution[], observed: number, seed: number): number {
  let target = observed - SLACK
  const varying = parts.filter(({ values }) => values.length > 1).sort(byContent)
  for (const { values } of parts.filter((part) => part.values.length === 1).sort(byContent)) target -= values[0]!
  const blocks = combine(varying)
  const p = blocks.length <= 2 ? exactTail(blocks[0]!, blocks[1] ?? ZERO, target) : sampleTail(blocks, target, seed)
  // Rounding keeps an exact 1 or 0.01 from missing its threshold by the last digit.
  return Math.min(1, Math.max(Number.MIN_VALUE, Number(p.toPrecision(12))))
}

/** An order that does not depend on that of the cases. */
function byContent(a: Distribution, b: Distribution): number {
  if (a.values.length !== b.values.length) return a.values.length - b.values.length
  for (let index = 0; index < a.values.length; index++) {
    const order = a.values[index]! - b.values[index]! || a.chances[index]! - b.chances[index]!
    if (order !== 0) return order
  }
  return 0
}

/** Adds up parts exactly for as long as that is cheap. */
function combine(parts: readonly Distribution[]): Distribution[] {
  const mostValues = Math.min(2048, Math.max(32, 40_000 / parts.length))
  const blocks = [ZERO]
  for (const part of parts) {
    const last = blocks[blocks.length - 1]!
    if (last === ZERO || last.values.length * part.values.length <= mostValues) {
      blocks[blocks.length - 1] = convolve(last, part)
    } else blocks.push(part)
  }
  return blocks
}

function exactTail(a: Distribution, b: Distribution, target: number): number {
  let p = 0
  let enough = 0
  let next = b.values.length - 1
  for (let index = 0; index < a.values.length; index++) {
    for (; next >= 0 && a.values[index]! + b.values[next]! >= target; next--) enough += b.chances[next]!
    p += a.chances[index]! * enough
  }
  return p
}
