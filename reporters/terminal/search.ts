import type { SearchSummary } from '../../src/analysis/held-out/summary.js'
import { startOf } from '../../src/core/excerpt.js'
import { plain } from '../../src/core/plain-text.js'
import { counted } from '../view/format.js'
import { type DiffPart, markedUp, wordDiff } from '../view/word-diff.js'
import { MARKS, type Page, type Span } from './page.js'

const TONES = { same: undefined, removed: 'red', added: 'green' } as const
const OUTCOME_MARKS = { proven: MARKS.passed, unproven: MARKS.undecided, none: MARKS.finding, unfinished: MARKS.failed }
/** Unchanged lines that are shown beside a change. */
const CONTEXT = 2

/** The diff, what to know of it, and last the verdict. */
export function printSearch(page: Page, search: SearchSummary | undefined): void {
  if (!search) return
  const { command, prompt, original, variant, cut, notes, outcome, verdict } = search
  page.heading({ text: `${command} ${prompt}`, tone: 'bold' }, variant === null ? '' : '[-removed-] {+added+}')
  if (variant !== null) printDiff(page, wordDiff(plain(original), plain(variant)))
  if (cut.length > 0) page.heading({ text: `Cut ${counted(cut.length, 'line')}`, tone: 'bold' })
  for (const line of cut) page.item({ text: '-', tone: 'red' }, startOf(line, page.width - 2))
  page.gap()
  for (const note of notes) page.item(MARKS.note, note)
  page.item(OUTCOME_MARKS[outcome], verdict, { tone: 'bold' })
}

function printDiff(page: Page, parts: DiffPart[]): void {
  const lines: Span[][] = [[]]
  for (const { kind, text } of parts) {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index > 0) lines.push([])
      if (piece) lines.at(-1)!.push({ text: markedUp({ kind, text: piece }), tone: TONES[kind] })
    }
  }
  const isNear = (index: number): boolean =>
    lines.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some((line) => line.some(({ tone }) => tone))
  for (const [index, line] of lines.entries()) {
    if (isNear(index)) page.line({ text: '  ' }, ...line)
    else if (index === 0 || isNear(index - 1)) page.line({ text: '  …', tone: 'dim' })
  }
}
