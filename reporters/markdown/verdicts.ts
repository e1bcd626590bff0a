import type { EvalSummary, Summary } from '../../src/analysis/summary.js'
import { baselineTable } from '../view/baseline.js'
import { leadingClassFigures } from '../view/classes.js'
import { caveatFindings, type Finding, gateFindings, pairwiseFindings } from '../view/findings.js'
import { formatCount, modelTitle } from '../view/format.js'
import { scoreTable } from '../view/tables.js'
import { contestedVerdicts, onTheModel, remarks } from '../view/verdicts.js'
import { markdownDiffLine } from './diff.js'
import { markdownFigure, markdownTable } from './table.js'
import { blocks, escapeMarkdown, folded, section } from './text.js'

/** How much of a list, a table and a sentence is shown. */
export interface Limits {
  items: number
  rows: number
  characters: number
}

export const WHOLE: Limits = { items: Infinity, rows: Infinity, characters: Infinity }

export const MARKS: Record<Finding['mark'], string> = {
  passed: '✅',
  failed: '❌',
  undecided: '❔',
  warning: '⚠️',
  note: 'ℹ️',
}

export function findingList(findings: Finding[], { items, characters }: Limits): string {
  const lines = findings.slice(0, items).flatMap(({ mark, title, text, details = [] }) => {
    const name = title && `**${escapeMarkdown(title, characters)}**`
    return [
      `- ${MARKS[mark]} ${[name, escapeMarkdown(text, characters)].filter(Boolean).join(': ')}`,
      ...details.map((detail) =>
        'diff' in detail
          ? `  - ${detail.label}:\n    ${markdownDiffLine(detail.diff)}`
          : `  - ${escapeMarkdown(`${detail.label}: ${detail.text}`, characters)}`,
      ),
    ]
  })
  if (findings.length > items) lines.push(`- and ${formatCount(findings.length - items)} more`)
  return lines.join('\n')
}

/** What both forms say of an eval, as blocks that can be left out one by one. */
export function verdictBlocks(run: Summary, summary: EvalSummary, limits: Limits): string[] {
  const onModel = (model: string): string => modelTitle(summary, model)
  const said = (text: string): string => escapeMarkdown(text, limits.characters)
  return [
    summary.recommendation ? `> **${said(summary.recommendation.reason)}**` : '',
    [
      ...contestedVerdicts(summary).map(({ model, reason }) => `- ${said(onTheModel(summary, model, reason))}`),
      ...remarks(summary, limits !== WHOLE).map((remark) => `- ${said(remark)}`),
    ].join('\n'),
    section('### Gates', findingList(gateFindings(run, summary, limits !== WHOLE), limits)),
    section('### Caveats', findingList(caveatFindings(summary), limits)),
    ...summary.verdicts.map((verdict) =>
      blocks(
        `### Scores on ${said(onModel(verdict.model))}`,
        markdownTable(scoreTable(summary, verdict.model), limits.rows),
      ),
    ),
    ...(limits === WHOLE ? [] : leadingClassFigures(summary).map((one) => folded(one.title, markdownFigure(one)))),
    section('### Head to head', findingList(pairwiseFindings(summary), limits)),
    section('### Change from the baseline', markdownTable(baselineTable(summary), limits.rows)),
  ]
}
