import { appendFileSync, existsSync, mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { UserError } from '../../../core/errors.js'
import { hash } from '../../../core/hash.js'
import { addWarning, type InputContext, shownPath } from '../../../core/input-context.js'
import { seededOrder } from '../../../core/seeded.js'
import { loadCases } from '../../../inputs/cases/cases.js'
import { readText } from '../../../inputs/formats/text.js'
import { MAX_FILE_BYTES } from '../../../inputs/limits.js'
import { dataset } from '../../../inputs/sources.js'
import type { FoundCase } from './read-cases.js'

export interface Added {
  added: number
  /** Those that the file had twice, or that the dataset had already. */
  repeats: number
  total: number
}

/** Two cases are one if they ask the same. */
function keyOf({ input, history }: { input: unknown; history?: unknown }): string {
  return hash({ input, history }).slice(0, 12)
}

/** Appends the new cases to a JSONL dataset, whose own lines stay as they are. */
export async function addCases(
  found: FoundCase[],
  path: string,
  { sample = Infinity, seed }: { sample?: number; seed: number },
  ctx: InputContext,
): Promise<Added> {
  const check: InputContext = { ...ctx, faults: [], warnings: [] }
  const text = existsSync(path) ? (readText(path, MAX_FILE_BYTES, check) ?? '') : ''
  const present = /\S/.test(text) ? await loadCases(dataset(path), check) : []
  if (/^\s*(\[|\{\s*\n)/.test(text)) check.faults.push(`${shownPath(path, ctx)}: it does not hold one object a line.`)
  if (check.faults.length > 0) throw new UserError([...check.faults, 'Nothing was added to it.'].join('\n'))

  const distinct = withoutRepeats(found, ctx)
  // Drawn before the dataset is looked at, so that the same command adds nothing the second time.
  const drawn = new Set(seededOrder([...distinct.keys()], seed, (key) => key).slice(0, sample))
  const known = new Set(present.map(keyOf))
  const ids = new Set(present.map(({ id }) => id))
  const rows = [...distinct].flatMap(([key, { row }]) => {
    if (!drawn.has(key) || known.has(key)) return []
    let id = row.id === undefined || ids.has(row.id) ? key : row.id
    while (ids.has(id)) id += '+'
    ids.add(id)
    return { ...row, id }
  })
  if (rows.length > 0) {
    await loadCases(rows, check)
    if (check.faults.length > 0) throw new UserError([...check.faults, 'Nothing was imported.'].join('\n'))
    mkdirSync(dirname(path), { recursive: true })
    appendFileSync(path, (/[^\n]$/.test(text) ? '\n' : '') + rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
  }
  const repeats = found.length - distinct.size + drawn.size - rows.length
  return { added: rows.length, repeats, total: present.length + rows.length }
}

function withoutRepeats(found: FoundCase[], ctx: InputContext): Map<string, FoundCase> {
  const distinct = new Map<string, FoundCase>()
  for (const one of found) {
    const key = keyOf(one.row)
    const first = distinct.get(key)
    const { expected } = one.row
    if (!first || (first.row.expected === undefined && expected !== undefined)) distinct.set(key, one)
    else if (expected !== undefined && hash(expected) !== hash(first.row.expected)) {
      addWarning(ctx, one.where, `left out, since ${first.where} asks the same, but expects another answer.`, 'differs')
    }
  }
  return distinct
}
