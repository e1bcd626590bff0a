import type { VNode } from 'preact'
import type { AbSummary, EvalSummary } from '../../../src/analysis/summary.js'
import { modelTitle } from '../../../src/analysis/wording.js'
import { editDescriptions, editsTitle, effectsCaption, effectsTable, mergeNote } from '../../view/edits.js'
import { DataTable, Figure, visible } from './parts.js'

/** For the top of the page: what the edits did, in the analysis's words. */
export function EditFindings({ summary, model: only }: { summary: EvalSummary; model?: string }): VNode {
  const results = summary.ab?.results.filter(({ model }) => model === (only ?? model)) ?? []
  return (
    <>
      {results
        .filter(({ explanation }) => explanation !== '')
        .map(({ model, explanation }) => (
          <p class="remark">
            {results.length > 1 && `On ${modelTitle(summary, model)}: `}
            <strong>{visible(explanation)}</strong>
          </p>
        ))}
    </>
  )
}

/** The edits between the two prompts of an A/B, and what each did. */
export function Edits({ summary, ab }: { summary: EvalSummary; ab: AbSummary }): VNode {
  return (
    <>
      {ab.edits.length === 0 && <p class="quiet">The two prompts do not differ.</p>}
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
          <Figure title={`Effects on ${modelTitle(summary, model)}`} caption={effectsCaption(ab)}>
            <DataTable label="Effects of the edits" groups={[{ table: effectsTable(ab, effects) }]} />
          </Figure>
        ))}
    </>
  )
}
