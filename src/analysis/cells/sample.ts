import { compare } from '../../stats/compare.js'
import { interval } from '../../stats/interval.js'
import { countPaired, hasValues } from '../../stats/matrix.js'
import { withinCase } from '../../stats/within-case.js'
import { scoreMatrix, type CellScores, type Narrowing } from './scores.js'
import { type Matrix } from '../../stats/matrix.js'
import type { Interval } from '../../stats/matrix.js'

/** The p at which one prompt beats another. */
export const LEVEL = 0.05
/** With fewer cases, no pattern of signs is rare enough to reach `LEVEL`. */
export const FEWEST_CASES = 6
/** Means that differ by less differ only by rounding. */
export const ROUNDING = 1e-9

/** Scores with their errors left out, and the two extremes of what the errors could hide. */
export interface Sample {
  scores: Matrix
  errors: number
  /** With errors as 0 and as 1. The very same matrix as `scores` when there are none. */
  worst: Matrix
  best: Matrix
}

export function sampleOf(cell: CellScores, narrowing: Omit<Narrowing, 'errorsAs'> = {}): Sample {
  const erred = cell.cases.some((row) => row.trials.some((trial) => trial.state === 'error'))
  return sampleFrom((errorsAs) => scoreMatrix(cell, { ...narrowing, errorsAs }), erred)
}

export function sampleFrom(matrix: (errorsAs?: 0 | 1) => Matrix, mayHaveErrors: boolean): Sample {
  const scores = matrix()
  const worst = mayHaveErrors ? matrix(0) : scores
  const errors = mayHaveErrors ? countValues(worst) - countValues(scores) : 0
  return errors > 0 ? { scores, errors, worst, best: matrix(1) } : { scores, errors, worst: scores, best: scores }
}

export function intervalOf(scores: Matrix, seed: number): Interval | null {
  return hasValues(scores) ? interval(scores, { seed }) : null
}

/** Every way to count the two sides' errors as 0 or 1, the hardest for `own` first. Empty when there are none. */
export function extremes(own: Sample, rival: Sample): [own: Matrix, rival: Matrix][] {
  if (own.errors + rival.errors === 0) return []
  const rivals = [...new Set([rival.best, rival.worst])]
  return [...new Set([own.worst, own.best])].flatMap((mine) => rivals.map((theirs): [Matrix, Matrix] => [mine, theirs]))
}

export type BeatsTest = (own: Matrix, rival: Matrix, seed: number) => boolean

/** The pair rule: better on cases like these. */
const beatsInGeneral: BeatsTest = (own, rival, seed) => {
  if (countPaired(own, rival) < FEWEST_CASES) return false
  const { diff, p } = compare(rival, own, { seed })
  return diff.mean > 0 && p <= LEVEL
}

export const beatsOnTheseCases: BeatsTest = (own, rival, seed) => {
  if (countPaired(own, rival) === 0) return false
  const { effect, p } = withinCase([{ a: rival, b: own }], { seed })
  return effect.mean > 0 && p <= LEVEL
}

/** Errors tend to fall on bad replies, so leaving them out can flatter either side. */
export function survivesErrors(own: Sample, rival: Sample, seed: number, test = beatsInGeneral): boolean {
  return extremes(own, rival).every(([mine, theirs]) => test(mine, theirs, seed))
}

export function surelyBeats(own: Sample, rival: Sample, seed: number, test = beatsInGeneral): boolean {
  return test(own.scores, rival.scores, seed) && survivesErrors(own, rival, seed, test)
}

function countValues(matrix: Matrix): number {
  return matrix.reduce((count, row) => count + row.filter((value) => value !== null).length, 0)
}
