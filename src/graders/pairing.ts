/** The credit, from 0 to 1, for pairing each row with each column. */
type Credits = readonly (readonly number[])[]

/** The column for each row, in the order-keeping pairing with the most credit. */
export function pairInOrder(credits: Credits): Map<number, number> {
  const width = credits[0]?.length ?? 0
  const table = credits.map(() => new Float64Array(width))
  const best = (row: number, column: number): number => table[row]?.[column] ?? 0
  for (const [row, line] of credits.entries()) {
    for (const [column, credit] of line.entries()) {
      table[row]![column] = Math.max(best(row - 1, column), best(row, column - 1), best(row - 1, column - 1) + credit)
    }
  }
  const pairs = new Map<number, number>()
  for (let row = credits.length - 1, column = width - 1; row >= 0 && column >= 0;) {
    if (best(row, column) === best(row - 1, column)) row--
    else if (best(row, column) === best(row, column - 1)) column--
    else pairs.set(row--, column--)
  }
  return pairs
}

/** The column for each row: as many full matches as can be had, then the best of what is left. */
export function pairInAnyOrder(credits: Credits): Map<number, number> {
  const rowOf = new Map<number, number>()

  // A loose expectation gives up a column that a stricter one needs, if it can move to another.
  function place(row: number, tried: Set<number>): boolean {
    return credits[row]!.some((credit, column) => {
      if (credit < 1 || tried.has(column)) return false
      tried.add(column)
      const holder = rowOf.get(column)
      if (holder !== undefined && !place(holder, tried)) return false
      rowOf.set(column, row)
      return true
    })
  }
  for (const row of credits.keys()) place(row, new Set())

  const pairs = new Map([...rowOf].map(([column, row]) => [row, column]))
  const partial = credits.flatMap((line, row) => line.map((credit, column) => ({ row, column, credit })))
  for (const { row, column, credit } of partial.sort((a, b) => b.credit - a.credit)) {
    if (credit === 0 || pairs.has(row) || rowOf.has(column)) continue
    pairs.set(row, column)
    rowOf.set(column, row)
  }
  return pairs
}
