/** The value below which `percent` (0 to 100) of the values lie, interpolated. `null` without values. */
export function percentile(values: readonly number[], percent: number): number | null {
  if (!(percent >= 0 && percent <= 100)) throw new RangeError(`A percentile is from 0 to 100, not ${percent}.`)
  if (values.length === 0) return null
  const sorted = Float64Array.from(values).sort()
  const position = ((sorted.length - 1) * percent) / 100
  const below = sorted[Math.floor(position)]!
  return below + (sorted[Math.ceil(position)]! - below) * (position % 1)
}
