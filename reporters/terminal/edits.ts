import type { EvalSummary } from '../../src/analysis/summary.js'
import { editDescriptions, editsTitle, effectsCaption, effectsTable, mergeNote } from '../view/edits.js'
import { modelTitle } from '../view/format.js'
import { MARKS, type Page } from './page.js'
import { type Column, printTable } from './table.js'

const COLUMNS: Column[] = [
  {},
  { align: 'left' },
  {},
  { spare: 2 },
  { spare: 4 },
  { spare: 3 },
  { spare: 1 },
  { spare: 5 },
]

/** The edits between the two prompts of an A/B, and what each did. */
export function printEdits(page: Page, summary: EvalSummary): void {
  const { ab } = summary
  if (!ab || ab.edits.length === 0) return
  page.heading({ text: editsTitle(ab), tone: 'bold' })
  editDescriptions(ab).forEach((text, index) => page.item({ text: String(index + 1), tone: 'cyan' }, text))
  const note = mergeNote(ab)
  if (note) page.item(MARKS.note, note, { tone: 'dim' })
  const measured = ab.results.filter(({ effects }) => effects.length > 0)
  for (const { model, effects, explanation } of measured) {
    page.heading({ text: modelTitle(summary, model), tone: 'cyan' })
    const { head, rows } = effectsTable(ab, effects)
    printTable(page, COLUMNS, head, rows)
    page.item(MARKS.finding, explanation)
  }
  if (measured.length > 0) page.item(MARKS.note, effectsCaption(ab), { tone: 'dim' })
}
