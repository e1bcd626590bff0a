import { sumOf } from '../../core/collections.js'
import { differences, type PairedCase } from '../../stats/matrix.js'
import { mean, sum, variance, ROUNDING } from '../../stats/moments.js'
import type { Suspect } from './extra.js'

/** Trials a case in all, and the z under which a suspect is cleared there. */
export type Rung = [trials: number, bar: number]

export const SCREEN: Rung[] = [
  [1, 1],
  [8, 1.25],
]

export const EARLY_SCREEN: Rung[] = [
  [2, 0],
  [3, 0.5],
  [5, 1],
  [8, 1.25],
]

export const CONFIRM: Rung[] = [
  [4, 1.5],
  [12, 2],
  [24, 2.5],
  [48, 2.5],
]

export const EXTEND: Rung[] = [
  [8, 1.25],
  [16, 2],
  [32, 2.5],
]

/** Smaller drops are ignored. A case must also clear a higher bar, since a cell has many. */
const LEAST_DROP = { cell: 0.03, case: 0.4 }

const CASE_BAR = 0.5

/** The trials a case that a cell needs before it can be screened under `stopEarly`. */
export const FIRST_EARLY_TRIALS: number = EARLY_SCREEN[0]![0]

/** The most requests that one case of a changed cell can lead to, on the new side and on the old. */
export function mostExtraTrials(planned: number, isAskable: boolean): [own: number, old: number] {
  const upTo = (rungs: Rung[]): number => Math.max(0, rungs.at(-1)![0] - planned)
  // Once for the cell, and once for the case by itself.
  const fresh = 2 * CONFIRM.at(-1)![0]
  return isAskable ? [upTo(SCREEN) + fresh, fresh] : [upTo(EXTEND), 0]
}

export function isCleared(suspect: Suspect, pairs: PairedCase[], bar: number): boolean {
  const isCase = suspect.case !== undefined
  const drop = pairs.length > 0 ? -mean(differences(pairs)) : 0
  return drop < LEAST_DROP[isCase ? 'case' : 'cell'] - ROUNDING || zOf(pairs) < bar + (isCase ? CASE_BAR : 0) - ROUNDING
}

/** The cases' drops in all, in units of what shuffling their trials would give. */
export function zOf(pairs: PairedCase[]): number {
  const noise = sumOf(pairs, ({ a, b }) => variance([...a, ...b]) * (1 / a.length + 1 / b.length))
  return noise > 0 ? -sum(differences(pairs)) / Math.sqrt(noise) : 0
}
