import type { VNode } from 'preact'
import type { AbSummary, EvalSummary } from '../../../src/analysis/summary.js'
import { editDescriptions, editsTitle, effectsCaption, effectsTable, mergeNote } from '../../view/edits.js'
import { DataTable, Figure, modelLabel, visible } from './parts.js'

/** The edits between the two prompts of an A/B, and what each did. */
export function Edits({ summary, ab }: { summary: EvalSummary; ab: AbSummary }): VNode {
  return (
    <>
      <p>{visible(ab.verdict)}</p>
      {ab.edits.length > 0 && (
        <Figure title={editsTitle(ab)} caption={mergeNote(ab) ?? `Together they turn ${ab.a} into ${ab.b}.`}>
          <ol>
            {editDescriptions(ab, 600).map((text) => (
              <li>{visible(text)}</li>
            ))}
          </ol>
        </Figure>
      )}
      {ab.results
        .filter(({ effects }) => effects.length > 0)
        .map(({ model, effects }) => (
          <Figure title={`Effects on ${modelLabel(summary, model)}`} caption={effectsCaption(ab)}>
            <DataTable label="Effects of the edits" groups={[{ table: effectsTable(ab, effects) }]} />
          </Figure>
        ))}
    </>
  )
}
