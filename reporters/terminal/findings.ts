import { groupBy } from '../../src/core/collections.js'
import type { Finding } from '../view/findings.js'
import { markedDiff } from '../view/word-diff.js'
import { MARKS, type Page } from './page.js'

/** Of one topic, in the short report. */
const MOST_ITEMS = 3
const MOST_LINES = 4

/** The short form folds what is alike, so that the scores stay on the screen. */
export function printFindings(page: Page, findings: readonly Finding[], isShort: boolean): void {
  const topics = groupBy([...findings.entries()], ([index, { mark, topic }]) => `${mark} ${topic ?? index}`)
  for (const alike of topics.values()) {
    const shown = isShort && alike.length > MOST_ITEMS ? alike.slice(0, MOST_ITEMS - 1) : alike
    for (const [, { mark, title, text, isWhole, details = [] }] of shown) {
      page.item(MARKS[mark], title && !text ? `${title}.` : [title, text].filter(Boolean).join(': '), {
        tone: mark === 'note' && !title ? 'dim' : undefined,
        mostLines: isShort && !isWhole ? MOST_LINES : Infinity,
      })
      for (const detail of details) {
        const said = 'diff' in detail ? markedDiff(detail.diff).replaceAll('\n', ' ↵ ') : detail.text
        page.item({ text: ' ' }, `${detail.label}: ${said}`)
      }
    }
    if (shown.length < alike.length) {
      page.item({ text: ' ' }, `and ${alike.length - shown.length} more; see \`promptbench analyze\`.`, { tone: 'dim' })
    }
  }
}
