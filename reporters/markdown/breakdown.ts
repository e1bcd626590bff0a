import type { CellSummary, EvalSummary } from '../../src/analysis/summary.js'
import { CAPTIONS } from '../view/captions.js'
import {
  formatCost,
  formatDifference,
  formatLatency,
  formatP,
  formatScore,
  modelTitle,
  rankedCells,
} from '../view/format.js'
import { captionedTable } from './table.js'
import { blocks, escapeMarkdown, folded, section } from './text.js'
import * as tables from '../view/tables.js'
import type { Table } from '../view/tables.js'

const MOST_CASES = 20

/** The tables behind an eval's verdicts. */
export function breakdown(summary: EvalSummary): string {
  return blocks(
    ...summary.verdicts.map(({ model }) => modelBreakdown(summary, model)),
    section('### Ranking across models', captionedTable(tables.rankingTable(summary), CAPTIONS.ranking)),
    section(
      '### Pareto frontier',
      captionedTable(
        frontierTable(summary),
        'No other cell is as good as one of these in all of score, cost and latency.',
      ),
    ),
    section(
      '### Judges',
      blocks(
        captionedTable(tables.judgedCriteriaTable(summary), CAPTIONS.judged),
        captionedTable(tables.pairwiseTable(summary), CAPTIONS.pairwise),
        captionedTable(tables.biasTable(summary), CAPTIONS.bias),
        captionedTable(tables.agreementTable(summary), CAPTIONS.agreement),
      ),
    ),
  )
}

function modelBreakdown(summary: EvalSummary, model: string): string {
  const cells = rankedCells(summary, model)
  const part = (title: string, table: Table, caption: string): string => folded(title, captionedTable(table, caption))
  const groups = (title: string, field: 'categories' | 'tags'): Table =>
    scoreGrid(title, field, Object.keys(cells[0]?.[field] ?? {}), cells)
  const criteria = summary.criteria.map(({ name }) => name)
  return blocks(
    `### Details on ${escapeMarkdown(modelTitle(summary, model))}`,
    captionedTable(
      scoreGrid('Criterion', 'criteria', criteria, cells),
      'Means over cases. Their intervals are in summary.json.',
    ),
    part('Categories', groups('Category', 'categories'), 'Means over the cases of each category.'),
    part('Tags', groups('Tag', 'tags'), 'Means over the cases with each tag.'),
    part(
      'Paired differences',
      pairTable(summary, model),
      'The first prompt less the second, case by case. Holm’s p allows for the number of pairs.',
    ),
    part('Paired differences in tokens, latency and cost', tables.pairedUseTable(summary, model), CAPTIONS.pairedUse),
    part('Tokens, latency and cost', tables.useTable(summary, model), CAPTIONS.use),
    part('Stability', tables.stabilityTable(summary, model), CAPTIONS.stability),
    part(
      'Weakest cases',
      caseTable(summary, cells),
      `Up to ${MOST_CASES} cases short of full marks, the lowest first. ≈ marks a case whose trials disagree. report.html has their replies.`,
    ),
  )
}

function scoreGrid(
  title: string,
  field: 'criteria' | 'categories' | 'tags',
  names: string[],
  cells: CellSummary[],
): Table {
  return {
    head: [title, ...cells.map(tables.promptTitle)],
    rows: names.map((name) => [name, ...cells.map((cell) => formatScore(cell[field][name]?.mean ?? null))]),
    names: 1,
  }
}

function pairTable({ comparisons }: EvalSummary, model: string): Table {
  return tables.tableOf(
    comparisons.filter((one) => one.model === model),
    [
      ['Pair', ({ a, b }) => `${b} − ${a}`],
      ['Better', ({ better }) => better ?? 'cannot tell'],
    ],
    [
      ['Difference, 95% interval', ({ diff }) => formatDifference(diff)],
      ['p', ({ p }) => formatP(p)],
      ['Holm p', ({ pAdjusted }) => formatP(pAdjusted)],
    ],
  )
}

function caseTable({ cases }: EvalSummary, cells: CellSummary[]): Table {
  const weakest = cases
    .map(({ id }, row) => ({ id, row, lost: cells.reduce((sum, cell) => sum + 1 - (cell.cases[row]?.mean ?? 1), 0) }))
    .filter(({ lost }) => lost > 0)
    .sort((a, b) => b.lost - a.lost)
    .slice(0, MOST_CASES)
  return {
    head: ['Case', ...cells.map(tables.promptTitle)],
    rows: weakest.map(({ id, row }) => [
      id,
      ...cells.map((cell) => `${cell.cases[row]?.flaky ? '≈ ' : ''}${formatScore(cell.cases[row]?.mean ?? null)}`),
    ]),
    names: 1,
  }
}

function frontierTable(summary: EvalSummary): Table {
  const frontier = summary.pareto.flatMap(({ prompt, model }) =>
    summary.cells.filter((cell) => cell.prompt === prompt && cell.model === model),
  )
  return tables.tableOf(
    summary.cells.length > 1 ? frontier : [],
    [
      ['Prompt', tables.promptTitle],
      ['Model', ({ model }) => modelTitle(summary, model)],
    ],
    [
      ['Score', ({ score }) => formatScore(score?.mean ?? null)],
      ['Cost a trial', ({ costPerTrialUsd }) => formatCost(costPerTrialUsd)],
      ['Latency p50', ({ latencyMs }) => formatLatency(latencyMs?.p50 ?? null)],
    ],
  )
}
