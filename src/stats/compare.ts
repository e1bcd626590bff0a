import { detectable, gapInterval, gapOf, gapP } from './gap.js'
import { differences, pairScores, type Interval, type Matrix } from './matrix.js'

export interface Comparison {
  /** b − a over the cases scored in both, with a 95% interval. Under six cases it never leaves out 0. */
  diff: Interval
  /** Two-sided. It is under 0.05 exactly when the interval leaves out 0. */
  p: number
  /** The smallest difference that this many cases would show four times in five. */
  mde: number
}

export interface CompareOptions {
  /** Allows for a case that breaks outright, though none was seen. Use it to claim that b is no worse. */
  strict?: boolean
  /** Has no effect: a comparison draws no random numbers. */
  seed?: number
}

/** Whether b is better than a on cases like these. Row i of both matrices is the same case. */
export function compare(a: Matrix, b: Matrix, { strict = false }: CompareOptions = {}): Comparison {
  const gap = gapOf(differences(pairScores(a, b)), strict)
  return { diff: gapInterval(gap), p: gapP(gap), mde: detectable(gap) }
}
