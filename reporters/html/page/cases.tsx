import type { VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { counted, formatCount } from '../../../src/analysis/wording.js'
import type { EvalView, ReportData } from '../data.js'
import { filterCases, ORDERS, OUTCOMES, tagsOf } from './case-filter.js'
import { CaseGrid } from './case-grid.js'
import { heatColumns } from './heat.js'
import { Figure, modelLabel, Select } from './parts.js'
import type { Route } from './route.js'

export function Cases({
  report,
  view,
  show,
}: {
  report: ReportData
  view: EvalView
  show: (place: Route) => void
}): VNode {
  const { summary } = view
  const models = summary.verdicts.map(({ model }) => model)
  const tags = useMemo(() => [...new Set(summary.cases.flatMap(tagsOf))].sort(), [view])
  const [choices, setChoices] = useState({ query: '', model: 0, tag: 0, outcome: 0, order: 0 })
  const select = (label: string, name: 'model' | 'tag' | 'outcome' | 'order', options: string[]): VNode => (
    <Select
      label={label}
      options={options}
      chosen={choices[name]}
      onChoose={(index) => setChoices({ ...choices, [name]: index })}
    />
  )
  const columns = heatColumns(summary, models[choices.model - 1])
  const rows = filterCases(report, view, columns, { ...choices, tag: tags[choices.tag - 1] })
  const all = counted(summary.cases.length, 'case')
  return (
    <Figure
      title="Every case, for every prompt"
      caption="A tile is a case’s mean over its trials, and the deeper the colour the lower. Choose one to read the replies; arrow keys move between tiles."
    >
      <div class="controls" role="search">
        <label class="field wide">
          <span>Search</span>
          <input
            type="search"
            placeholder="Cases, replies and reasons"
            value={choices.query}
            onInput={(event) => setChoices({ ...choices, query: event.currentTarget.value })}
          />
        </label>
        {models.length > 1 && select('Model', 'model', ['All', ...models.map((model) => modelLabel(summary, model))])}
        {tags.length > 0 && select('Tag', 'tag', ['All', ...tags])}
        {select(
          'Outcome',
          'outcome',
          OUTCOMES.map(([title]) => title),
        )}
        {select(
          'Order',
          'order',
          ORDERS.map(([title]) => title),
        )}
      </div>
      <ul class="legend">
        <li>
          <span role="status">
            {rows.length < summary.cases.length ? `${formatCount(rows.length)} of ${all}` : all}
          </span>
        </li>
        <li>
          0 <i class="ramp" /> 1
        </li>
        <li>
          <b>≈</b> flaky: its trials disagree
        </li>
        {summary.baseline !== null && (
          <li>
            <b>▼</b> regressed: below its baseline
          </li>
        )}
        {summary.cells.some(({ trials }) => trials.errors > 0) && (
          <li>
            <b>!</b> a trial erred
          </li>
        )}
      </ul>
      {rows.length > 0 ? (
        <CaseGrid summary={summary} columns={columns} rows={rows} show={show} />
      ) : (
        <p class="empty">No case matches.</p>
      )}
    </Figure>
  )
}
