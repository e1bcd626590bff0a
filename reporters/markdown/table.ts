import type { Section } from '../view/breakdown.js'
import { counted } from '../view/format.js'
import { blocks, escapeMarkdown, folded } from './text.js'
import type { Figure, Table } from '../view/tables.js'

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

export function markdownFigure({ table, caption }: Figure): string {
  return blocks(markdownTable(table), `<sub>${escapeMarkdown(caption)}</sub>`)
}

/** A section's first figure is open, and the others are folded. */
export function markdownSections(sections: readonly Section[]): string {
  return blocks(
    ...sections.flatMap(({ title, figures }) => [
      `### ${escapeMarkdown(title)}`,
      ...figures.map((figure, index) => folded(figure.title, markdownFigure(figure), index === 0)),
    ]),
  )
}
