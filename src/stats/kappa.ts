/** Cohen's kappa of two raters' labels for the same items. `null` when chance alone would make them agree on all. */
export function kappa<Label>(x: readonly Label[], y: readonly Label[]): number | null {
  if (x.length !== y.length) throw new RangeError(`The raters gave ${x.length} and ${y.length} labels.`)
  const counts = new Map<Label, number>()
  for (const label of x) counts.set(label, (counts.get(label) ?? 0) + 1)
  // Counted in pairs of items, so that the arithmetic is exact.
  const all = x.length ** 2
  const byChance = y.reduce((pairs, label) => pairs + (counts.get(label) ?? 0), 0)
  const agreed = x.filter((label, index) => label === y[index]).length * x.length
  return byChance === all ? null : (agreed - byChance) / (all - byChance)
}
