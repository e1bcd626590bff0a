import type { CellSummary, EvalSummary } from '../../src/analysis/summary.js'
import {
  counted,
  formatCost,
  formatCount,
  formatDifference,
  formatLatency,
  formatP,
  formatPercent,
  formatRange,
  formatScore,
  formatSigned,
  modelTitle,
  rankedCells,
  UNKNOWN,
} from '../view/format.js'
import type { Page, Span } from './page.js'
import { dim, printGrid, printTable, type Column, type Row } from './table.js'

const PAIR_COLUMNS: Column[] = [
  {},
  {},
  { align: 'left', spare: 2 },
  { spare: 4 },
  { spare: 1 },
  { align: 'left', spare: 3 },
]

/** The tables behind an eval's scores, model by model. */
export function printBreakdown(page: Page, summary: EvalSummary): void {
  for (const { model } of summary.verdicts) {
    const cells = rankedCells(summary, model)
    const heading = (title: string, detail: string): void =>
      page.heading({ text: `${title} on ${modelTitle(summary, model)}`, tone: 'cyan' }, detail)
    const grid = (rows: Row[]): void => printGrid(page, ['', ...cells.map(({ prompt }) => prompt)], rows)

    heading('Scores', 'means over cases; intervals are in summary.json')
    grid(scoreRows(summary, cells))
    heading('Stability and use', 'a trial passes when it scores 1; tokens are means for one reply')
    grid(measureRows(cells))

    const pairs = summary.comparisons.filter((comparison) => comparison.model === model)
    if (pairs.length === 0) continue
    heading('All pairs', "paired over cases; Holm's p allows for the number of pairs")
    printTable(
      page,
      PAIR_COLUMNS,
      ['', 'score', '95% interval', 'p', 'Holm', 'better'],
      pairs.map(({ a, b, diff, p, pAdjusted, better }) => [
        `  ${b} - ${a}`,
        formatSigned(diff.mean),
        formatRange(diff, formatSigned),
        formatP(p),
        formatP(pAdjusted),
        better === null ? dim('cannot tell') : { text: better, tone: 'green' },
      ]),
    )
    const measured = pairs.filter(({ tokens, costUsd, latencyMs }) => tokens ?? costUsd ?? latencyMs)
    if (measured.length === 0) continue
    page.gap()
    printGrid(
      page,
      ['for one trial', 'tokens', 'latency', 'cost'],
      measured.map(({ a, b, tokens, latencyMs, costUsd }) => [
        `  ${b} - ${a}`,
        formatDifference(tokens, formatCount),
        formatDifference(latencyMs, formatLatency),
        formatDifference(costUsd, formatCost),
      ]),
    )
  }
  printFrontier(page, summary)
}

function scoreRows({ criteria, cases }: EvalSummary, cells: CellSummary[]): Row[] {
  const row = (title: string, field: 'criteria' | 'categories' | 'tags', name: string): Row => [
    `  ${title}`,
    ...cells.map((cell) => formatScore(cell[field][name]?.mean ?? null)),
  ]
  const section = (title: string, rows: Row[]): Row[] =>
    rows.length > 0 ? [[dim(title), ...cells.map(() => '')], ...rows] : []
  const sized = (name: string, size: number): string => `${name} (${counted(size, 'case')})`
  return [
    ['total', ...cells.map((cell): Span => ({ text: formatScore(cell.score?.mean ?? null), tone: 'bold' }))],
    ...section(
      'criteria',
      criteria.map(({ name, weight, source }) =>
        row(`${name}${weight === 1 ? '' : ` ×${weight}`}${source === 'code' ? '' : ` (${source})`}`, 'criteria', name),
      ),
    ),
    ...section(
      'categories',
      Object.keys(cells[0]!.categories).map((name) =>
        row(sized(name, cases.filter(({ category }) => category === name).length), 'categories', name),
      ),
    ),
    ...section(
      'tags',
      Object.keys(cells[0]!.tags).map((name) =>
        row(sized(name, cases.filter(({ tags }) => tags.includes(name)).length), 'tags', name),
      ),
    ),
  ]
}

function measureRows(cells: CellSummary[]): Row[] {
  const ks = [...new Set(cells.flatMap(({ stability }) => stability?.k ?? []))]
  const k = ks.length === 1 ? ks[0] : 'k'
  const outcome = (count: number): string => (count === 0 ? UNKNOWN : formatCount(count))
  const measures: [title: string, show: (cell: CellSummary) => string][] = [
    ['flaky cases', ({ stability }) => formatPercent(stability?.flakyShare ?? null)],
    ['deviation within a case', ({ stability }) => formatScore(stability?.deviation ?? null)],
    ['k', ({ stability }) => (ks.length > 1 ? formatCount(stability?.k ?? null) : UNKNOWN)],
    [`pass@${k} (any passes)`, ({ stability }) => formatPercent(stability?.passAtK ?? null)],
    [`pass^${k} (all pass)`, ({ stability }) => formatPercent(stability?.passAllK ?? null)],
    ['cut off', ({ outcomes }) => outcome(outcomes.truncated)],
    ['refused', ({ outcomes }) => outcome(outcomes.refused)],
    ['filtered', ({ outcomes }) => outcome(outcomes.filtered)],
    ['input tokens', ({ tokens }) => formatCount(tokens?.input ?? null)],
    ['  cached', ({ tokens }) => formatCount(tokens?.cached || null)],
    ['output tokens', ({ tokens }) => formatCount(tokens?.output ?? null)],
    ['  reasoning', ({ tokens }) => formatCount(tokens?.reasoning || null)],
    ['latency p50', ({ latencyMs }) => formatLatency(latencyMs?.p50 ?? null)],
    ['latency p95', ({ latencyMs }) => formatLatency(latencyMs?.p95 ?? null)],
    ['latency p99', ({ latencyMs }) => formatLatency(latencyMs?.p99 ?? null)],
    ['cost of a trial', ({ costPerTrialUsd }) => formatCost(costPerTrialUsd)],
  ]
  return [
    ['  scored trials', ...cells.map(({ trials }) => `${formatCount(trials.scored)}/${formatCount(trials.planned)}`)],
    ...measures
      .map(([title, show]) => [`  ${title}`, ...cells.map(show)])
      .filter((row) => row.slice(1).some((value) => value !== UNKNOWN)),
  ]
}

function printFrontier(page: Page, summary: EvalSummary): void {
  if (summary.cells.length < 2 || summary.pareto.length === 0) return
  page.heading({ text: 'Pareto frontier', tone: 'cyan' }, 'no other cell is as good in all of score, cost and latency')
  const rows = summary.pareto.map(({ prompt, model }) => {
    const cell = summary.cells.find((one) => one.prompt === prompt && one.model === model)!
    return [
      `  ${prompt} on ${modelTitle(summary, model)}`,
      formatScore(cell.score?.mean ?? null),
      formatCost(cell.costPerTrialUsd),
      formatLatency(cell.latencyMs?.p50 ?? null),
    ]
  })
  printTable(page, [{}, {}, { spare: 1 }, { spare: 2 }], ['', 'score', 'cost of a trial', 'latency'], rows)
}
