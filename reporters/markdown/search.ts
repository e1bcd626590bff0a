import type { SearchSummary } from '../../src/analysis/held-out/summary.js'
import { markdownDiff } from './diff.js'
import { blocks, escapeMarkdown } from './text.js'

/** What `improve` or `shrink` came to. Nothing for any other eval. */
export function markdownSearch(search: SearchSummary | undefined): string {
  if (!search) return ''
  const { command, prompt, verdict, notes, original, variant } = search
  return blocks(
    `### ${command} ${escapeMarkdown(prompt)}`,
    `**${escapeMarkdown(verdict)}**`,
    notes.map((note) => `- ${escapeMarkdown(note)}`).join('\n'),
    variant !== null && markdownDiff(original, variant),
  )
}
