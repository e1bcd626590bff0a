import type { VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { EvalView, ReportData } from '../data.js'
import { CaseDialog } from './case-dialog.js'
import { Cases } from './cases.js'
import { Criteria } from './criteria.js'
import { Edits } from './edits.js'
import { hasJudges, Judges } from './judges.js'
import { RunFacts } from './manifest.js'
import { Overview, RunOverview } from './overview.js'
import { PromptDiff } from './prompt-diff.js'
import { type Route, useRoute } from './route.js'
import { Scores } from './scores.js'
import { TradeOffs } from './trade-offs.js'

interface Section {
  id: string
  title: string
  content: VNode
}

export function App({ report }: { report: ReportData }): VNode {
  const [route, go] = useRoute()
  const view =
    report.evals.find(({ summary }) => summary.name === route.eval) ??
    report.evals.find(({ status }) => status === report.status) ??
    report.evals[0]
  const show = (place: Route): void => go({ eval: view?.summary.name ?? '', ...place })
  // Opening a case changes the route, which must not draw the whole page again.
  const sections = useMemo(() => sectionsOf(report, view, show), [view])
  return (
    <>
      <TopBar sections={sections} />
      <main>
        <RunOverview report={report} chosen={view} onChoose={({ summary }) => go({ eval: summary.name })} />
        <div key={view?.summary.name}>
          {view && <Overview report={report} view={view} />}
          {sections.map(({ id, title, content }) => (
            <section id={id} aria-labelledby={`${id}-title`} tabIndex={-1}>
              <h2 id={`${id}-title`}>{title}</h2>
              {content}
            </section>
          ))}
        </div>
      </main>
      {view && route.case !== undefined && <CaseDialog report={report} view={view} route={route} show={show} />}
    </>
  )
}

function sectionsOf(report: ReportData, view: EvalView | undefined, show: (place: Route) => void): Section[] {
  const run = { id: 'run', title: 'Run', content: <RunFacts report={report} name={view?.summary.name} /> }
  if (!view) return [run]
  const { ab } = view.summary
  return [
    { id: 'scores', title: 'Scores', content: <Scores view={view} /> },
    ...(ab ? [{ id: 'edits', title: 'Edits', content: <Edits summary={view.summary} ab={ab} /> }] : []),
    { id: 'trade-offs', title: 'Trade-offs', content: <TradeOffs view={view} /> },
    { id: 'criteria', title: 'Criteria', content: <Criteria view={view} /> },
    { id: 'cases', title: 'Cases', content: <Cases report={report} view={view} show={show} /> },
    { id: 'prompts', title: 'Prompts', content: <PromptDiff view={view} /> },
    ...(hasJudges(view) ? [{ id: 'judges', title: 'Judges', content: <Judges view={view} /> }] : []),
    run,
  ]
}

function TopBar({ sections }: { sections: Section[] }): VNode {
  const [isDark, setDark] = useState(matchMedia('(prefers-color-scheme: dark)').matches)
  const switchTheme = (): void => {
    document.documentElement.style.colorScheme = isDark ? 'light' : 'dark'
    setDark(!isDark)
  }
  const jumpTo = (id: string): void => {
    const section = document.getElementById(id)!
    section.scrollIntoView()
    section.focus({ preventScroll: true })
  }
  return (
    <header class="top">
      <div>
        <span class="brand">promptbench</span>
        <nav aria-label="Sections">
          {sections.map(({ id, title }) => (
            <button onClick={() => jumpTo(id)}>{title}</button>
          ))}
        </nav>
        <button class="theme" aria-label="Dark theme" title="Dark theme" aria-pressed={isDark} onClick={switchTheme} />
      </div>
    </header>
  )
}
