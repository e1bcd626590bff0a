import { plain } from '../../src/core/plain-text.js'
import { escapeHtml } from './text.js'
import { wordDiff } from '../view/word-diff.js'

const TAGS = { removed: 'del', added: 'ins' }

/** The word diff of two texts as one block, with removed words struck out and added ones underlined. */
export function markdownDiff(before: string, after: string): string {
  const parts = wordDiff(plain(before), plain(after)).map(({ kind, text }) =>
    kind === 'same' ? escapeHtml(text) : `<${TAGS[kind]}>${escapeHtml(text)}</${TAGS[kind]}>`,
  )
  // GitHub reads no Markdown and no mentions inside `pre`.
  return `<pre>\n${parts.join('')}\n</pre>`
}
