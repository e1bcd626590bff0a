/** Holm's adjusted p-values, in the order given. */
export function holm(ps: readonly number[]): number[] {
  const adjusted = [...ps]
  let highest = 0
  const order = ps.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p)
  for (const [rank, { p, index }] of order.entries()) {
    highest = Math.max(highest, Math.min(1, p * (ps.length - rank)))
    adjusted[index] = highest
  }
  return adjusted
}
