import type { VNode } from 'preact'
import { counted, formatCost, formatLatency } from '../../../src/analysis/wording.js'
import type { ReportData, ShownResult, ShownTrial, TrialDetail, Turn } from '../data.js'
import { heatStyle, shortScore } from './heat.js'
import { Fold, Tag, useMore, visible } from './parts.js'

const STATES = { error: 'error', pending: 'awaits a label', 'not-run': 'not run', unjudged: 'judge off' }
const OUTCOMES = { refused: 'refused', truncated: 'cut off', filtered: 'filtered' }

export function Text({ title, text }: { title?: string; text: string }): VNode {
  return (
    <div class="text">
      {title !== undefined && <h4>{title}</h4>}
      {text === '' ? <p class="quiet">No text.</p> : <pre>{visible(text)}</pre>}
    </div>
  )
}

export function Turns({ report, turns }: { report: ReportData; turns: Turn[] }): VNode {
  const [shown, more] = useMore(turns, 40)
  return (
    <div class="turns">
      {shown.map(({ title, text }) => (
        <Text title={title} text={report.texts[text]!} />
      ))}
      {more}
    </div>
  )
}

export function TrialCard({ report, trial, number }: { report: ReportData; trial: ShownTrial; number: number }): VNode {
  const { state, total, outcome, detail } = trial
  return (
    <article class="trial">
      <header>
        <h4>Trial {number + 1}</h4>
        {outcome && <Tag tone="warning">{OUTCOMES[outcome]}</Tag>}
        {state !== 'scored' && <Tag tone={state === 'error' ? 'bad' : 'warning'}>{STATES[state]}</Tag>}
        <span class="tile" style={heatStyle(total)}>
          {shortScore(total)}
        </span>
      </header>
      {detail && <Detail report={report} detail={detail} />}
      {!detail && state !== 'not-run' && (
        <p class="quiet">Left out to keep this report small. It is in trials.jsonl.</p>
      )}
    </article>
  )
}

function Detail({ report, detail }: { report: ReportData; detail: TrialDetail }): VNode {
  const { texts } = report
  const { text, error, results, transcript, duels = [], tokens, latencyMs, costUsd, cached } = detail
  const measures = [
    tokens !== undefined && counted(tokens, 'token'),
    latencyMs !== undefined && formatLatency(latencyMs),
    costUsd !== undefined && formatCost(costUsd),
    cached && 'cached',
  ]
  return (
    <>
      {text !== undefined && <Text text={texts[text]!} />}
      {error !== undefined && <p class="reason">{visible(texts[error]!)}</p>}
      <ul class="results">
        {results.map((id) => (
          <Result texts={texts} result={report.results[id]!} />
        ))}
      </ul>
      <footer>
        {transcript && (
          <Fold title="Transcript">
            <Turns report={report} turns={transcript} />
          </Fold>
        )}
        {duels.map(({ title, reasons }) => (
          <Fold title={texts[title]!}>
            {reasons.map((reason) => (
              <p class="reason">{visible(texts[reason]!)}</p>
            ))}
          </Fold>
        ))}
        <small>{measures.filter(Boolean).join(' · ')}</small>
      </footer>
    </>
  )
}

function Result({
  texts,
  result: { name, state, score, reason, by },
}: {
  texts: string[]
  result: ShownResult
}): VNode {
  return (
    <li class={score === 1 ? 'met' : state === 'scored' || state === 'error' ? 'missed' : undefined}>
      <bdi>{name}</bdi>
      <b>{state === 'scored' ? shortScore(score ?? null) : STATES[state]}</b>
      {reason !== undefined && <p class="reason">{visible(texts[reason]!)}</p>}
      {by && <p class="reason">{by}</p>}
    </li>
  )
}
