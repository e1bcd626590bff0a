import { transform } from './distribution.js'
import { pairScores, type Matrix, type SeedOption } from './matrix.js'
import { gateMde, MEAN_LEVEL } from './mde.js'
import { ascending, sum } from './moments.js'
import { shuffleCases, type Shuffled } from './shuffle.js'
import { upperTail } from './tail.js'

export interface RegressionTest {
  /** `pMean` is at most 0.04, or `pCollapse` at most 0.01. */
  blocked: boolean
  /** One-sided, for a drop in the mean. */
  pMean: number
  /** One-sided, for large drops in a few cases. */
  pCollapse: number
  /** The smallest drop in the mean that would be caught four times in five. */
  mde: number
}

const COLLAPSE_LEVEL = 0.01

/** Whether the candidate is worse than the baseline on these very cases. Row i of both matrices is the same case. */
export function regression(baseline: Matrix, candidate: Matrix, { seed = 0 }: SeedOption = {}): RegressionTest {
  const pairs = pairScores(baseline, candidate, ['baseline', 'candidate'])
  const cases = shuffleCases(pairs)
  const pMean = meanDropP(cases, seed)
  const pCollapse = collapseP(cases, seed)
  return { blocked: pMean <= MEAN_LEVEL || pCollapse <= COLLAPSE_LEVEL, pMean, pCollapse, mde: gateMde(pairs) }
}

export function meanDropP(cases: readonly Shuffled[], seed: number): number {
  const parts = cases.map(({ drops }) => drops)
  return upperTail(parts, sum(ascending(cases.map(({ observed }) => observed))), seed)
}

export function collapseP(cases: readonly Shuffled[], seed: number): number {
  const parts = cases.map(({ drops }) => transform(drops, collapse))
  return upperTail(parts, sum(ascending(cases.map(({ observed }) => collapse(observed)))), seed)
}

/** The fourth power lets one case that broke outweigh many that wobbled. */
function collapse(drop: number): number {
  return drop > 0 ? drop * drop * drop * drop : 0
}
