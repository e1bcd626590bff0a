import { counted } from '../view/format.js'
import { blocks, escapeMarkdown } from './text.js'
import type { Table } from '../view/tables.js'

const MOST_CELL_CHARACTERS = 200

/** Escapes every cell. Nothing for a table without rows. */
export function markdownTable({ head, rows, names }: Table, mostRows: number = Infinity): string {
  if (rows.length === 0) return ''
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`
  const escaped = (cells: string[]): string => line(cells.map((cell) => escapeMarkdown(cell, MOST_CELL_CHARACTERS)))
  const alignment = line(head.map((_, column) => (column < names ? ':--' : '--:')))
  return blocks(
    [escaped(head), alignment, ...rows.slice(0, mostRows).map(escaped)].join('\n'),
    rows.length > mostRows && `And ${counted(rows.length - mostRows, 'more row')}.`,
  )
}

/** With a line on how to read it. The caption is the report's own text, and is not escaped. */
export function captionedTable(table: Table, caption: string): string {
  return table.rows.length > 0 && table.head.length > 1 ? blocks(markdownTable(table), `<sub>${caption}</sub>`) : ''
}
