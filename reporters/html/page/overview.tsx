import type { VNode } from 'preact'
import type { EvalSummary, Verdict } from '../../../src/analysis/summary.js'
import { counted } from '../../../src/analysis/wording.js'
import { STATUS_TITLES, verdictTitle } from '../../view/captions.js'
import { evalTitle, originOf } from '../../view/edits.js'
import type { Finding } from '../../view/findings.js'
import { contestedVerdicts, onTheModel, recommendationParts, remarks } from '../../view/verdicts.js'
import type { EvalView, ReportData } from '../data.js'
import { EditFindings } from './edits.js'
import { ModelName, Tag, useMore, visible } from './parts.js'
import { DiffParts } from './prompt-diff.js'
import { SearchCard } from './search.js'

const SIGNS = { passed: '✓', failed: '✕', undecided: '?', incomplete: '?', warning: '!', note: 'i' }

interface RunProps {
  report: ReportData
  chosen: EvalView | undefined
  onChoose: (view: EvalView) => void
}

/** The run's status and, when it has several evals, the choice among them. */
export function RunOverview({ report, chosen, onChoose }: RunProps): VNode {
  const { status, evals } = report
  return (
    <div class="run">
      <p class="status-line">
        <strong class={`status ${status}`}>
          <span aria-hidden="true">{SIGNS[status]}</span> {STATUS_TITLES[status]}
        </strong>
        <span>
          {evals.length !== 1 && `${counted(evals.length, 'eval')} · `}
          {report.spending}
        </span>
      </p>
      <Findings findings={report.findings} />
      {evals.length > 1 && (
        <nav class="evals" aria-label="Evals">
          {evals.map((view) => (
            <button aria-current={view === chosen} onClick={() => onChoose(view)}>
              <Mark mark={view.status} />
              <bdi>{view.summary.name}</bdi>
            </button>
          ))}
        </nav>
      )}
    </div>
  )
}

export function Overview({ report, view }: { report: ReportData; view: EvalView }): VNode {
  const { summary, gates } = view
  const caveats = report.omissions ? [...view.caveats, { mark: 'note' as const, text: report.omissions }] : view.caveats
  const isFailed = ({ mark }: Finding): boolean => mark === 'failed'
  return (
    <section class="overview" aria-label="Verdict">
      <Heading view={view} />
      {gates.some(isFailed) && (
        <div class="failures">
          <Findings title="Why it failed" findings={gates.filter(isFailed)} />
        </div>
      )}
      <div class="verdicts">
        {summary.search ? <SearchCard search={summary.search} /> : <Conclusion summary={summary} />}
      </div>
      <div class="checks">
        <Findings
          title={gates.some(isFailed) ? 'Other gates' : 'Gates'}
          findings={gates.filter((gate) => !isFailed(gate))}
        />
        <Findings title="Caveats" findings={caveats} />
      </div>
    </section>
  )
}

/** One card, if there is something to recommend, so that the page has one conclusion. */
function Conclusion({ summary }: { summary: EvalSummary }): VNode {
  const { recommendation } = summary
  const parts = recommendationParts(summary)
  const others = remarks(summary, true).map((text) => <p class="remark quiet">{text}</p>)
  if (!recommendation || !parts) {
    return (
      <>
        {summary.verdicts.map((verdict) => (
          <VerdictCard summary={summary} verdict={verdict} />
        ))}
        {others}
      </>
    )
  }
  return (
    <article class={recommendation.kind === 'unsettled' ? 'verdict' : 'verdict won'}>
      <ModelName summary={summary} model={recommendation.model} />{' '}
      {recommendation.kind === 'winner' && <Tag tone="strong">winner</Tag>}
      <h2>{parts.title}</h2>
      <p>{parts.text.replace(/^it/, 'It')}</p>
      <EditFindings summary={summary} />
      {contestedVerdicts(summary).map(({ model, reason }) => (
        <p class="remark quiet">{onTheModel(summary, model, reason)}</p>
      ))}
      {others}
    </article>
  )
}

function VerdictCard({ summary, verdict }: { summary: EvalSummary; verdict: Verdict }): VNode {
  return (
    <article class={verdict.winner === null ? 'verdict' : 'verdict won'}>
      <ModelName summary={summary} model={verdict.model} /> {verdict.partial && <Tag tone="warning">partial</Tag>}
      <h2>{verdictTitle(verdict)}</h2>
      <p>{verdict.reason}</p>
      <EditFindings summary={summary} model={verdict.model} />
    </article>
  )
}

export function Findings({ title, findings }: { title?: string; findings: Finding[] }): VNode | null {
  const [shown, more] = useMore(findings, 8)
  if (findings.length === 0) return null
  return (
    <div class="findings">
      {title && <h3>{title}</h3>}
      <ul>
        {shown.map(({ mark, title: name, text, details = [] }) => (
          <li>
            <Mark mark={mark} />
            <p>
              {name && <strong>{name}</strong>}
              <span>{visible(text)}</span>
              {details.map((detail) => (
                <span class="detail">
                  <b>{detail.label}:</b>{' '}
                  {'diff' in detail ? (
                    <DiffParts parts={detail.diff.map((part) => ({ ...part, text: visible(part.text) }))} />
                  ) : (
                    visible(detail.text)
                  )}
                </span>
              ))}
            </p>
          </li>
        ))}
      </ul>
      {more}
    </div>
  )
}

function Mark({ mark }: { mark: keyof typeof SIGNS }): VNode {
  return (
    <span class={`mark ${mark}`} role="img" aria-label={mark} title={mark}>
      {SIGNS[mark]}
    </span>
  )
}

function Heading({ view: { summary, plan } }: { view: EvalView }): VNode {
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
