import type { EvalSummary, Summary, Verdict } from '../../src/analysis/summary.js'
import { changeTitle } from '../view/captions.js'
import { caveatFindings, type Finding, gateFindings, pairwiseFindings } from '../view/findings.js'
import {
  formatCost,
  formatCount,
  formatDifference,
  formatLatency,
  formatP,
  formatRange,
  formatScore,
  modelTitle,
  rankedCells,
  UNKNOWN,
} from '../view/format.js'
import { markdownTable } from './table.js'
import { blocks, escapeMarkdown, section } from './text.js'
import { promptTitle, type Table, tableOf } from '../view/tables.js'

/** How much of a list, a table and a sentence is shown. */
export interface Limits {
  items: number
  rows: number
  characters: number
}

export const MARKS: Record<Finding['mark'], string> = {
  passed: '✅',
  failed: '❌',
  undecided: '❔',
  warning: '⚠️',
  note: 'ℹ️',
}

export function findingList(findings: Finding[], { items, characters }: Limits): string {
  const lines = findings.slice(0, items).map(({ mark, title, text }) => {
    const name =
      title && `**${escapeMarkdown(title, characters)}**${mark === 'warning' || mark === 'note' ? '' : ` (${mark})`}`
    return `- ${MARKS[mark]} ${[name, escapeMarkdown(text, characters)].filter(Boolean).join(': ')}`
  })
  if (findings.length > items) lines.push(`- and ${formatCount(findings.length - items)} more`)
  return lines.join('\n')
}

/** What both forms say of an eval, as blocks that can be left out one by one. */
export function verdictBlocks(run: Summary, summary: EvalSummary, limits: Limits): string[] {
  const onModel = (model: string): string => modelTitle(summary, model)
  const sentences = [
    ...summary.verdicts.map(({ model, reason }) => [onModel(model), reason] as const),
    ...(summary.acrossModels ? [['Across models', summary.acrossModels.reason] as const] : []),
  ]
  const said = (text: string): string => escapeMarkdown(text, limits.characters)
  return [
    ...sentences.map(([subject, reason]) => `**${said(subject)}**: ${said(reason)}`),
    section('### Gates', findingList(gateFindings(run, summary), limits)),
    section('### Caveats', findingList(caveatFindings(summary), limits)),
    ...summary.verdicts.map((verdict) =>
      blocks(`### Scores on ${said(onModel(verdict.model))}`, markdownTable(scoreTable(summary, verdict), limits.rows)),
    ),
    section('### Head to head', findingList(pairwiseFindings(summary), limits)),
    section('### Change from the baseline', markdownTable(baselineTable(summary), limits.rows)),
  ]
}

function scoreTable(summary: EvalSummary, { model, winner }: Verdict): Table {
  return tableOf(
    rankedCells(summary, model),
    [['Prompt', (cell) => `${promptTitle(cell)}${cell.prompt === winner ? ' (winner)' : ''}`]],
    [
      ['Score', ({ score }) => formatScore(score?.mean ?? null)],
      ['95% interval', ({ score }) => (score ? formatRange(score) : UNKNOWN)],
      ['Errors', ({ trials }) => formatCount(trials.errors)],
      ['Mean tokens', ({ tokens }) => formatCount(tokens?.total ?? null)],
      ['Latency p50', ({ latencyMs }) => formatLatency(latencyMs?.p50 ?? null)],
      ['Total cost', ({ costUsd }) => formatCost(costUsd)],
    ],
  )
}

function baselineTable(summary: EvalSummary): Table {
  const compared = summary.regressions.flatMap((one) => (one.change ? { ...one, change: one.change } : []))
  return tableOf(
    compared.sort((a, b) => a.change.diff.mean - b.change.diff.mean),
    [
      ['Prompt', ({ prompt }) => prompt],
      ['Model', ({ model }) => modelTitle(summary, model)],
      ['Finding', changeTitle],
    ],
    [
      ['Before', ({ change }) => formatScore(change.before)],
      ['After', ({ change }) => formatScore(change.after)],
      ['Change, 95% interval', ({ change }) => formatDifference(change.diff)],
      ['Holm p', ({ change }) => formatP(change.pAdjusted)],
    ],
  )
}
