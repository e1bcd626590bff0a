// The package's entry point loads every other kind of diff too, and this file is also sent to the browser.
import { diffArrays } from 'diff/lib/diff/array.js'

export interface DiffPart {
  kind: 'same' | 'removed' | 'added'
  text: string
}

/** The search is quadratic in the number of edits, so texts that differ by more are compared in larger pieces. */
const MOST_EDITS = 2000
const WORDS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}_]+|[^\S\n]+|[^]/gu
const LINES = /[^\n]*\n|[^\n]+/g

/** Without its `added` parts the result spells `before`, and without its `removed` parts `after`. */
export function wordDiff(before: string, after: string): DiffPart[] {
  for (const pieces of [WORDS, LINES]) {
    const split = (text: string): string[] => text.match(pieces) ?? []
    const changes = diffArrays(split(before), split(after), { maxEditLength: MOST_EDITS })
    if (!changes) continue
    return joinNeighbours(
      changes.map(({ added, removed, value }) => ({
        kind: added ? 'added' : removed ? 'removed' : 'same',
        text: value.join(''),
      })),
    )
  }
  return joinNeighbours([
    { kind: 'removed', text: before },
    { kind: 'added', text: after },
  ])
}

/** Two rewritten phrases always share their spaces. Shown as unchanged, those would shuffle the phrases word by word. */
function joinNeighbours(parts: DiffPart[]): DiffPart[] {
  const joined: DiffPart[] = []
  let [removed, added] = ['', '']
  const endEdit = (): void => {
    joined.push({ kind: 'removed', text: removed }, { kind: 'added', text: added })
    removed = added = ''
  }
  for (const [index, { kind, text }] of parts.entries()) {
    const isGap = index > 0 && index < parts.length - 1 && /^[ \t.,]+$/.test(text)
    if (kind === 'same' && !isGap) {
      endEdit()
      joined.push({ kind, text })
      continue
    }
    if (kind !== 'added') removed += text
    if (kind !== 'removed') added += text
  }
  endEdit()
  return joined.filter(({ text }) => text !== '')
}
