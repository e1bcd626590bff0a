import type { EvalChange } from '../../src/analysis/verdicts/compare-runs.js'
import type { EvalSummary, Summary } from '../../src/analysis/summary.js'
import type { StatusReason } from '../../src/analysis/status.js'
import { counted, describePlan, describeSpending, listed } from '../view/format.js'
import { printBreakdown } from './breakdown.js'
import { printChange } from './changes.js'
import { printEdits } from './edits.js'
import { printFindings } from './findings.js'
import { MARKS, Page, type Span, type TerminalOptions } from './page.js'
import { printScores } from './scores.js'

export type { TerminalOptions }

interface ReportOptions extends TerminalOptions {
  /** The run's folder, as the user would type it. */
  runPath?: string
  /** In watch mode, each eval against its previous run. */
  changes?: readonly EvalChange[]
}

const LEGEND = 'Tokens are a mean, latency a median, and cost a total at list price.'

const STATUS: Record<Summary['status'], Span> = {
  passed: { text: '✓ Passed', tone: 'green' },
  failed: { text: '✗ Failed', tone: 'red' },
  incomplete: { text: '? Incomplete', tone: 'yellow' },
}

const REASONS: Record<StatusReason['kind'], (count: number) => string> = {
  problem: (count) => counted(count, 'problem'),
  gate: (count) => counted(count, 'failed gate'),
  regression: (count) => `${counted(count, 'cell')} blocked by the baseline`,
  required: () => 'a failed required criterion',
  errors: () => 'too many errors',
  stopped: () => 'stopped early',
  'not-run': () => 'trials not run',
  pending: () => 'labels pending',
  undecided: (count) => counted(count, 'undecided gate'),
}

/** The report that ends a run. */
export function renderTerminal(summary: Summary, options: ReportOptions): string {
  return render(summary, options, false)
}

/** The same with nothing folded, and with criteria, categories, tags, stability, all pairs and the Pareto frontier. */
export function renderDetails(summary: Summary, options: ReportOptions): string {
  return render(summary, options, true)
}

export function renderChanges(changes: readonly EvalChange[], options: TerminalOptions): string {
  const page = new Page(options)
  for (const change of changes) {
    page.heading({ text: change.name, tone: 'bold' })
    printChange(page, change, { all: true })
  }
  return page.toString()
}

function render(summary: Summary, options: ReportOptions, isLong: boolean): string {
  const page = new Page(options)
  for (const one of summary.evals) {
    page.heading({ text: one.name, tone: 'bold' }, `${one.file} · ${describePlan(one)}`)
    printScores(page, one)
    printFindings(page, one, summary.reasons, isLong)
    if (one === summary.evals[0]) page.item(MARKS.note, LEGEND, { tone: 'dim' })
    printEdits(page, one)
    if (isLong) printBreakdown(page, one)
    printSinceLastRun(page, one, options.changes ?? [])
  }

  page.gap()
  for (const warning of summary.warnings) page.item(MARKS.warning, warning)
  for (const problem of summary.problems) page.item(MARKS.failed, problem)
  if (summary.stopped !== null) page.item(MARKS.warning, summary.stopped)
  const { text, tone } = STATUS[summary.status]
  page.heading({ text: `${text}${describeReasons(summary.reasons)}`, tone }, describeSpending(summary))
  // Left whole even in a narrow terminal, so that it can be clicked or copied.
  if (options.runPath !== undefined) page.line({ text: 'Run ', tone: 'dim' }, { text: options.runPath })
  return page.toString()
}

function printSinceLastRun(page: Page, summary: EvalSummary, changes: readonly EvalChange[]): void {
  const change = changes.find(({ name }) => name === summary.name)
  if (!change) return
  page.heading({ text: 'Since the last run', tone: 'bold' })
  printChange(page, change, { all: false })
}

function describeReasons(reasons: readonly StatusReason[]): string {
  const kinds = [...new Set(reasons.map(({ kind }) => kind))]
  const parts = kinds.map((kind) => REASONS[kind](reasons.filter((reason) => reason.kind === kind).length))
  return parts.length > 0 ? `: ${listed(parts, Infinity)}` : ''
}
