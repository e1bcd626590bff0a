import type { EvalSummary } from '../../src/analysis/summary.js'
import { editDescriptions, editsTitle, effectsCaption, effectsTable, mergeNote } from '../view/edits.js'
import { modelTitle } from '../view/format.js'
import { markdownTable } from './table.js'
import { blocks, escapeMarkdown } from './text.js'

/** The edits between the two prompts of an A/B, and what each did. Nothing for any other eval. */
export function markdownEdits(summary: EvalSummary, heading = '###'): string {
  const { ab } = summary
  if (!ab || ab.edits.length === 0) return ''
  const measured = ab.results.filter(({ effects }) => effects.length > 0)
  return blocks(
    `${heading} ${escapeMarkdown(editsTitle(ab))}`,
    editDescriptions(ab, 600)
      .map((text, index) => `${index + 1}. ${escapeMarkdown(text)}`)
      .join('\n'),
    mergeNote(ab),
    ...measured.flatMap(({ model, effects, explanation }) => [
      `**${escapeMarkdown(modelTitle(summary, model))}**: ${escapeMarkdown(explanation)}`,
      markdownTable(effectsTable(ab, effects)),
    ]),
    measured.length > 0 && `<sub>${escapeMarkdown(effectsCaption(ab))}</sub>`,
  )
}
