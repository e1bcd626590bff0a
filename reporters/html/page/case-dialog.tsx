import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { formatScore } from '../../../src/analysis/wording.js'
import type { EvalView, ReportData } from '../data.js'
import { regressedCases } from '../regressed.js'
import { tagsOf } from './case-filter.js'
import { heatColumns, type HeatColumn } from './heat.js'
import { Fold, modelLabel, ModelName, Select, Tag, useMore } from './parts.js'
import type { Route } from './route.js'
import { Text, TrialCard, Turns } from './trial.js'

interface DialogProps {
  report: ReportData
  view: EvalView
  route: Route
  show: (place: Route) => void
}

/** One case on one model: what was asked, and every prompt's replies. The chosen prompt comes first. */
export function CaseDialog({ report, view, route, show }: DialogProps): VNode | null {
  const { summary } = view
  const dialog = useRef<HTMLDialogElement>(null)
  const row = summary.cases.findIndex(({ id }) => id === route.case)
  const models = summary.verdicts.map((verdict) => verdict.model)
  const model = models.find((name) => name === route.model) ?? models[0]
  useLayoutEffect(() => {
    if (dialog.current && !dialog.current.open) dialog.current.showModal()
  })
  const testCase = summary.cases[row]
  if (!testCase || model === undefined) return null

  const shown = view.cases[row]
  const isChosen = ({ cell }: HeatColumn): number => Number(cell.prompt === route.prompt)
  const columns = heatColumns(summary, model).sort((a, b) => isChosen(b) - isChosen(a))
  const close = (): void => dialog.current!.close()
  return (
    <dialog
      ref={dialog}
      aria-labelledby="case-title"
      onClose={() => show({})}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <header>
        <div>
          <h2 id="case-title">{testCase.id}</h2>
          {tagsOf(testCase).map((tag) => (
            <Tag>{tag}</Tag>
          ))}
        </div>
        {models.length > 1 ? (
          <Select
            label="Model"
            options={models.map((name) => modelLabel(summary, name))}
            chosen={models.indexOf(model)}
            onChoose={(index) => show({ ...route, model: models[index] })}
          />
        ) : (
          <ModelName summary={summary} model={model} />
        )}
        <button onClick={close}>Close</button>
      </header>
      <div class="case" key={`${row} ${model}`} tabIndex={-1} autoFocus>
        {shown && (
          <div class="asked">
            <Text title="Input" text={report.texts[shown.input]!} />
            {shown.expected !== undefined && <Text title="Expected" text={report.texts[shown.expected]!} />}
          </div>
        )}
        <div class="answers">
          {columns.map((column) => (
            <PromptReplies report={report} view={view} row={row} column={column} />
          ))}
        </div>
      </div>
    </dialog>
  )
}

type RepliesProps = Pick<DialogProps, 'report' | 'view'> & { row: number; column: HeatColumn }

function PromptReplies({ report, view, row, column: { cell, index } }: RepliesProps): VNode {
  const { id, mean, flaky } = cell.cases[row]!
  const before = regressedCases(view.summary, cell).get(id)
  const rendered = view.cases[row]?.rendered[view.summary.prompts.indexOf(cell.prompt)]
  const [trials, more] = useMore(view.trials[index]![row]!, 10)
  const criteria = Math.max(1, ...trials.map(({ detail }) => detail?.results.length ?? 0))
  // A prompt asks for the width of its trials, so prompts with few trials stand side by side too.
  return (
    <section
      aria-label={cell.prompt}
      style={{ '--trials': String(Math.max(1, trials.length)), '--criteria': String(criteria) }}
    >
      <h3>
        <bdi>{cell.prompt}</bdi> <span class="quiet">{formatScore(mean)}</span> {flaky && <Tag>≈ flaky</Tag>}{' '}
        {before !== undefined && <Tag tone="bad">▼ from {formatScore(before)}</Tag>}
      </h3>
      {rendered && rendered.length > 0 && (
        <Fold title="Rendered prompt">
          <Turns report={report} turns={rendered} />
        </Fold>
      )}
      <div class="trials">
        {trials.map((trial, number) => (
          <TrialCard report={report} trial={trial} number={number} />
        ))}
        {trials.length === 0 && <p class="quiet">Left out of this run by a filter.</p>}
      </div>
      {more}
    </section>
  )
}
