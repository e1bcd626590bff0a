import { bootstrap } from './bootstrap.js'
import { caseMeans, checkScores, type Interval, type Matrix, type SeedOption } from './matrix.js'

/** The mean of the cases' mean scores, with a 95% interval for cases like these. Scores are from 0 to 1. */
export function interval(scores: Matrix, { seed = 0 }: SeedOption = {}): Interval {
  checkScores(scores, 'scores')
  const means = caseMeans(scores)
  if (means.length === 0) throw new RangeError('No case has a scored trial, so there is no mean.')
  return bootstrap(means, 'score', seed)
}
