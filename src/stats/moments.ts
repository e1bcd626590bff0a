/** Scores that differ by less differ only by rounding, as a weighted mean of full marks can from 1. */
export const ROUNDING = 1e-9

/** Sorts in place. Most lists are one case's few trials, where insertion is several times faster than `sort`. */
export function ascending(values: number[]): number[] {
  if (values.length > 32) return values.sort((a, b) => a - b)
  for (let next = 1; next < values.length; next++) {
    const value = values[next]!
    let at = next
    for (; at > 0 && values[at - 1]! > value; at--) values[at] = values[at - 1]!
    values[at] = value
  }
  return values
}

export function sum(values: readonly number[]): number {
  let total = 0
  for (const value of values) total += value
  return total
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length
}

/** The sample variance, and 0 for a single value. */
export function variance(values: readonly number[]): number {
  if (values.length < 2) return 0
  const centre = mean(values)
  let squares = 0
  for (const value of values) squares += (value - centre) ** 2
  return squares / (values.length - 1)
}

export interface Tie {
  value: number
  count: number
}

/** The runs of equal values in a sorted list. */
export function ties(sorted: readonly number[]): Tie[] {
  const runs: Tie[] = []
  for (const value of sorted) {
    const last = runs[runs.length - 1]
    if (last?.value === value) last.count++
    else runs.push({ value, count: 1 })
  }
  return runs
}
