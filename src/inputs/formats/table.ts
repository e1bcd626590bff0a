import { addFault, addWarning, type InputContext } from '../../core/input-context.js'
import { parseCsv, type CsvRecord, type Dialect } from './csv.js'
import { FENCED } from './text.js'
import { bareName } from '../../core/values.js'

const DELIMITERS = new Map([
  [',', 'a comma'],
  [';', 'a semicolon'],
  ['\t', 'a tab'],
  ['|', 'a bar'],
])
const LINES_SEARCHED = 30

interface Header extends Dialect {
  /** From 0. */
  index: number
  filled: number
  known: number
}

/** The rows of a CSV or TSV file as objects of texts, keyed by its header. */
export function parseTable(
  text: string,
  file: string,
  columns: readonly string[],
  ctx: InputContext,
): { line: number; value: Record<string, string> }[] {
  const known = new Map(columns.map((name) => [bareName(name), name]))
  const lines = text.split('\n', LINES_SEARCHED)
  if (text.startsWith('```')) {
    addFault(ctx, `${file}:1`, FENCED)
    return []
  }
  const declared = /^"?sep=(.)"?[,;\t]*$/i.exec(lines[0] ?? '')?.[1]
  const usual = /\.tsv$/i.test(file) ? '\t' : ','
  const delimiters = declared ? [declared] : [...new Set([usual, ...DELIMITERS.keys()])]
  const { header, title } = findHeader(declared ? lines.with(0, '') : lines, delimiters, known)
  if (!header) return []
  if (title !== undefined) {
    addWarning(ctx, `${file}:${title + 1}`, `skipped as a title, since the header is on line ${header.index + 1}.`)
  }
  const start = lines.slice(0, header.index).reduce((offset, line) => offset + line.length + 1, 0)
  const [first, ...rest] = parseCsv(text.slice(start), header, { file, firstLine: header.index + 1 }, ctx) ?? []
  if (!first) return []
  // Exports that were joined end to end repeat their header.
  const heading = first.cells.join('\n')
  const body = rest.filter(({ cells }) => cells.length < 2 || cells.join('\n').replace(/^\uFEFF/, '') !== heading)
  const names = first.cells.map((cell) => columnName(cell, known))
  const problem = headerProblem(names, body)
  if (problem) {
    addFault(ctx, `${file}:${first.line}`, problem)
    return []
  }
  // Some exports end every row, or only the header, with a separator.
  const named = names.findLastIndex(Boolean) + 1
  const alike = body.every(({ cells }) => cells.length === body[0]?.cells.length && !cells.slice(named).join(''))
  return body.flatMap(({ line, cells }) => {
    if (line === body.at(-1)?.line && isTotal(cells)) {
      addFault(ctx, `${file}:${line}`, 'the last row looks like a total. Remove it, or move it up if it is data.')
      return []
    }
    if (cells.length === names.length || (alike && cells.length >= named)) {
      const entries = names.flatMap((name, index) => (name ? [[name, cells[index] ?? ''] as const] : []))
      return { line, value: Object.fromEntries(entries) }
    }
    const fix =
      cells.length < names.length
        ? 'Add the missing fields, even if empty, or remove the line if it is a note.'
        : `Quote values that contain ${DELIMITERS.get(header.delimiter) ?? header.delimiter}.`
    const hint = names.length === 1 ? ` If line ${first.line} is a title, remove it.` : ''
    const count = `${cells.length} field${cells.length === 1 ? '' : 's'}`
    addFault(ctx, `${file}:${line}`, `${count}, but the header has ${names.length}. ${fix}${hint}`)
    return []
  })
}

/**
 * The header is the first line with text, unless a wider one below it is the first to name a known column. Width alone
 * would take a ragged row for the header. The separator is the header's, since prose in the rows is full of commas.
 */
function findHeader(
  lines: string[],
  delimiters: string[],
  known: Map<string, string>,
): { header?: Header; title?: number } {
  const readings = lines.flatMap((line, index) => {
    const [best] = delimiters
      .map((delimiter) => readAsHeader(line, index, delimiter, known))
      .sort((a, b) => b.known - a.known || b.filled - a.filled)
    return best && /[^\s,;|"]/.test(line) ? [best] : []
  })
  const [first] = readings
  const marked = readings.find((reading) => reading.known > 0)
  if (!first || !marked || marked === first) return { header: first }
  const above = readings.filter(({ index }) => index < marked.index)
  const inQuotes = lines.slice(0, marked.index).join('').split('"').length % 2 === 0
  const isTitle = !inQuotes && (marked.known > 1 || (marked.filled > 1 && above.every(({ filled }) => filled === 1)))
  return isTitle ? { header: marked, title: first.index } : { header: first }
}

function readAsHeader(line: string, index: number, delimiter: string, known: Map<string, string>): Header {
  const cells = line.replace(/"[^"]*"/g, (quote) => quote.replaceAll(delimiter, '_')).split(delimiter)
  const names = cells.map((cell) => cell.replaceAll('"', '').trim())
  return {
    index,
    delimiter,
    trim: cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' ')),
    filled: names.filter(Boolean).length,
    known: names.filter((name) => known.has(bareName(name.replace(/\.[^\s,;|]+$/, '')))).length,
  }
}

function isTotal([label = '', ...rest]: string[]): boolean {
  return /^(grand )?total:?$/i.test(label.trim()) && rest.includes('') && rest.every((cell) => !/\p{L}/u.test(cell))
}

function columnName(cell: string, known: Map<string, string>): string {
  const [head = '', ...rest] = cell.trim().replace(/\s+/g, ' ').split('.')
  const name = /^__expected$/i.test(head) ? undefined : known.get(bareName(head))
  return (name ? [name, ...rest.map((part) => part.trim())] : [head, ...rest]).join('.')
}

function headerProblem(names: string[], body: CsvRecord[]): string | undefined {
  const seen = new Set<string>()
  for (const [index, name] of names.entries()) {
    if (name && seen.has(name)) return `two columns are named ${JSON.stringify(name)}. Rename or remove one.`
    seen.add(name)
    if (name) continue
    const values = body.map(({ cells }) => cells[index]?.trim() ?? '')
    // pandas and R write row numbers in a first column with no name.
    const isRowNumber = index === 0 && values.every((value) => /^\d+$/.test(value))
    if (!isRowNumber && values.some(Boolean)) {
      return `column ${index + 1} has values but no name. Name it, or remove this line if it is a title.`
    }
  }
  return undefined
}
