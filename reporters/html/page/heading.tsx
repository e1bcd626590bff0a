import type { VNode } from 'preact'
import { counted } from '../../../src/analysis/wording.js'
import { evalTitle, originOf } from '../../view/edits.js'
import type { EvalView } from '../data.js'

export function Heading({ view: { summary, plan } }: { view: EvalView }): VNode {
  // Variants only serve to test something, and have no column in the report.
  const prompts = new Set(summary.cells.map(({ prompt }) => prompt))
  return (
    <>
      <h1>{evalTitle(summary)}</h1>
      <p class="quiet">
        {originOf(summary)} · {counted(prompts.size, 'prompt')} × {counted(summary.models.length, 'model')} × {plan}
      </p>
    </>
  )
}
