import { JsonFault, parseJson } from '../formats/json.js'
import { MAX_NESTING } from '../limits.js'
import { isRecord } from '../../core/values.js'
import { isAssertionCell } from './other-tools.js'

const LISTS = ['tags', 'history', 'expected_properties']
const OPTIONAL = ['id', 'caseId', 'category', ...LISTS]

/** A table's row in the shape that it would have in JSON, or what is wrong with it. */
export function nestColumns(cells: Record<string, unknown>): Record<string, unknown> | string {
  const row: Record<string, unknown> = {}
  for (const [heading, cell] of Object.entries(cells)) {
    // In promptfoo's column, a cell that names no assertion is the very text that is expected.
    const isPlain = /^__expected$/i.test(heading) && !isAssertionCell(cell) && !('expected' in cells)
    const column = isPlain ? 'expected' : heading
    const text = String(cell)
    // A table cannot leave a key out, so a blank cell stands for that.
    if (text.trim() === '' && (OPTIONAL.includes(column) || column.startsWith('expected.'))) continue
    const path = /^(input\.|expected\.|[\w-]+(\.[\w-]+)+$)/.test(column) ? column.split('.') : [column]
    if (path.includes('__proto__') || path.length > MAX_NESTING) return `"${column}" cannot be a column. Rename it.`
    let value: unknown = OPTIONAL.includes(column) ? text.trim() : text
    try {
      if (LISTS.includes(column)) value = listIn(column, text.trim())
    } catch (error) {
      if (!(error instanceof JsonFault)) throw error
      return `${column}: ${error.message}`
    }
    if (!setPath(row, path, value)) {
      return `the column "${column}" clashes with another: "${path[0]}" cannot be a text and have parts. Rename one.`
    }
  }
  return row
}

function listIn(column: string, text: string): unknown {
  if (column === 'tags') return splitTags(text)
  if (text.startsWith('[')) return parseJson(text)[0]?.value
  return column === 'history' ? text : [text]
}

/** `a, b`, `a; b` or `a|b`, also in brackets and quotes, as JSON and Python print a list. */
export function splitTags(text: string): string[] {
  const listed = /^\[(.*)\]$/s.exec(text.trim())?.[1]
  const tags = listed?.match(/"[^"]*"|'[^']*'|[^,\s][^,]*/g)?.map((tag) => tag.replace(/^(["'])(.*)\1$/s, '$2'))
  return (tags ?? (listed ?? text).split(/[,;|\n]/)).map((tag) => tag.trim()).filter(Boolean)
}

function setPath(target: Record<string, unknown>, [key = '', ...rest]: string[], value: unknown): boolean {
  const taken = Object.hasOwn(target, key)
  if (!taken) target[key] = rest.length > 0 ? {} : value
  if (rest.length === 0) return !taken
  const child = target[key]
  return isRecord(child) && setPath(child, rest, value)
}
