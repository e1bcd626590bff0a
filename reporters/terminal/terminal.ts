import type { EvalChange } from '../../src/analysis/verdicts/compare-runs.js'
import type { EvalSummary, Summary } from '../../src/analysis/summary.js'
import { breakdown, type Section } from '../view/breakdown.js'
import { CAPTIONS, statusTitle } from '../view/captions.js'
import { leadingClassFigures } from '../view/classes.js'
import { originOf } from '../view/edits.js'
import { caveatFindings, gateFindings, pairwiseFindings, runFindings } from '../view/findings.js'
import { describePlan, describeSpending } from '../view/format.js'
import type { Figure } from '../view/tables.js'
import { recommendationParts, remarks } from '../view/verdicts.js'
import { printChange } from './changes.js'
import { printDigest } from './digest.js'
import { printEdits } from './edits.js'
import { printFindings } from './findings.js'
import { MARKS, Page, type TerminalOptions } from './page.js'
import { printScores } from './scores.js'
import { printSearch } from './search.js'
import { printGrid } from './table.js'

export type { TerminalOptions }

interface ReportOptions extends TerminalOptions {
  /** The run's folder, as the user would type it. */
  runPath?: string
  /** In watch mode, each eval against its previous run. */
  changes?: readonly EvalChange[]
}

const STATUS_MARKS = { passed: MARKS.passed, failed: MARKS.failed, incomplete: MARKS.undecided }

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
    page.heading({ text: one.name, tone: 'bold' }, `${originOf(one)} · ${describePlan(one)}`)
    printRecommendation(page, one)
    printScores(page, one)
    const findings = [...pairwiseFindings(one), ...gateFindings(summary, one, !isLong), ...caveatFindings(one)]
    page.gap()
    for (const remark of remarks(one, !isLong)) page.item(MARKS.finding, remark)
    printFindings(page, findings, !isLong)
    if (one === summary.evals[0]) page.item(MARKS.note, CAPTIONS.scores, { tone: 'dim' })
    printEdits(page, one)
    printDigest(page, one, isLong)
    if (isLong) printSections(page, breakdown(one))
    else for (const figure of leadingClassFigures(one)) printFigure(page, figure)
    printSearch(page, one.search)
    printSinceLastRun(page, one, options.changes ?? [])
  }

  page.gap()
  printFindings(page, runFindings(summary), !isLong)
  const { text, tone } = STATUS_MARKS[summary.status]
  page.heading({ text: `${text} ${statusTitle(summary)}`, tone }, describeSpending(summary))
  // Left whole even in a narrow terminal, so that it can be clicked or copied.
  if (options.runPath !== undefined) page.line({ text: 'Run ', tone: 'dim' }, { text: options.runPath })
  return page.toString()
}

function printRecommendation(page: Page, summary: EvalSummary): void {
  const parts = recommendationParts(summary)
  if (!parts) return
  page.item(MARKS.choice, `${parts.title}:`, { tone: 'bold' })
  page.item({ text: ' ' }, parts.text)
}

function printSinceLastRun(page: Page, summary: EvalSummary, changes: readonly EvalChange[]): void {
  const change = changes.find(({ name }) => name === summary.name)
  if (!change) return
  page.heading({ text: 'Since the last run', tone: 'bold' })
  printChange(page, change, { all: false })
}

function printSections(page: Page, sections: readonly Section[]): void {
  for (const { title, figures } of sections) {
    page.heading({ text: title, tone: 'bold' })
    for (const figure of figures) printFigure(page, figure)
  }
}

function printFigure(page: Page, { title, caption, table }: Figure): void {
  page.heading({ text: title, tone: 'cyan' }, caption)
  printGrid(page, table)
}
