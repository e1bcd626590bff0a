/** Levenshtein distance by Myers' bit-parallel method, which fills 32 cells of the table in one step. */
export function editDistance(a: readonly string[], b: readonly string[]): number {
  const ids = new Map<string, number>()
  for (const char of a) if (!ids.has(char)) ids.set(char, ids.size)
  const idOf = (char: string): number => ids.get(char) ?? ids.size
  const columns = Int32Array.from(b, idOf)
  const masks = new Int32Array(ids.size + 1)
  // Each column's difference from the one before it, along the last row done so far.
  const steps = new Int8Array(b.length).fill(1)

  for (let top = 0; top < a.length; top += 32) {
    const rows = a.slice(top, top + 32).map(idOf)
    masks.fill(0)
    for (const [row, id] of rows.entries()) masks[id]! |= 1 << row
    advance(columns, masks, steps, rows.length - 1)
  }
  return steps.reduce((sum, step) => sum + step, a.length)
}

function advance(columns: Int32Array, masks: Int32Array, steps: Int8Array, lastRow: number): void {
  let up = -1
  let down = 0
  for (let column = 0; column < columns.length; column++) {
    const step = steps[column]!
    const equal = masks[columns[column]!]!
    const vertical = equal | down
    const carried = equal | (step >>> 31)
    const horizontal = (((carried & up) + up) ^ up) | carried
    const rises = down | ~(horizontal | up)
    const falls = up & horizontal
    steps[column] = ((rises >>> lastRow) & 1) - ((falls >>> lastRow) & 1)
    const shifted = (rises << 1) | (step > 0 ? 1 : 0)
    up = (falls << 1) | (step >>> 31) | ~(vertical | shifted)
    down = shifted & vertical
  }
}
