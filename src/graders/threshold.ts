import type { Grade } from './grade.js'

export const THRESHOLD = [
  (value: unknown): boolean => typeof value === 'number' && value > 0 && value <= 1,
  'above 0 and at most 1',
] as const

/** With a threshold, a grade is 1 from there up, and 0 below it. */
export function heldTo(threshold: number | undefined, { score, reason }: Grade): Grade {
  if (threshold === undefined) return { score, reason }
  return score >= threshold ? { score: 1, reason } : { score: 0, reason: `${reason}, below ${threshold}` }
}
