import { plain } from '../../src/core/plain-text.js'
import { type DiffPart, wordDiff } from '../view/word-diff.js'
import { escapeHtml } from './text.js'

const TAGS = { removed: 'del', added: 'ins' }

/** The word diff of two texts as one block, with removed words struck out and added ones underlined. */
export function markdownDiff(before: string, after: string): string {
  // GitHub reads no Markdown and no mentions inside `pre`.
  return `<pre>\n${tagged(wordDiff(plain(before), plain(after)))}\n</pre>`
}

/** The same on one line of Markdown, as an item of a list needs it. */
export function markdownDiffLine(parts: readonly DiffPart[]): string {
  return `<pre>${plain(tagged(parts)).replaceAll('\n', '&#10;')}</pre>`
}

function tagged(parts: readonly DiffPart[]): string {
  return parts
    .map(({ kind, text }) =>
      kind === 'same' ? escapeHtml(text) : `<${TAGS[kind]}>${escapeHtml(text)}</${TAGS[kind]}>`,
    )
    .join('')
}
