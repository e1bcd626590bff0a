import { fromLiteral } from '../../src/inputs/templates/literal.js'
import type { AbResult, AbSummary, CellSummary, EvalSummary, Summary } from '../../src/analysis/summary.js'
import type { EvalPlan } from '../../src/core/plan.js'
import { caveatFindings, gateFindings, runFindings } from '../view/findings.js'
import {
  describePlan,
  formatDifference,
  formatInterval,
  formatScore,
  formatSigned,
  modelTitle,
  UNKNOWN,
} from '../view/format.js'
import { markdownDiff } from './diff.js'
import { markdownEdits } from './edits.js'
import { markdownTable } from './table.js'
import { blocks, escapeMarkdown, section } from './text.js'
import { findingList, WHOLE } from './verdicts.js'
import { promptTitle } from '../view/tables.js'

/** What makes instructions of a variant without variables. The user did not write it. */
const INSTRUCTIONS =
  /^\{% role 'system' %\}\n(.*)\n\{% endrole %\}\n\{% role 'user' %\}\n\{\{ input \}\}\n\{% endrole %\}\n$/s

/** `comparison.md`: one page on A against B. */
export function renderComparison(run: Summary, summary: EvalSummary, ab: AbSummary, plan: EvalPlan): string {
  const findings = [...runFindings(run), ...gateFindings(run, summary), ...caveatFindings(summary)]
  const page = blocks(
    `# ${escapeMarkdown(`${ab.a} against ${ab.b}`)}`,
    escapeMarkdown(ab.verdict),
    [`${ab.a}: ${ab.origins.a}`, `${ab.b}: ${ab.origins.b}`, `Run ${run.id} · ${describePlan(summary)}`]
      .map((line) => `- ${escapeMarkdown(line)}`)
      .join('\n'),
    ...ab.results.map((result) => scoresOn(summary, ab, result)),
    markdownEdits(summary, '##'),
    section('## Wording', wording(ab, plan)),
    section('## Caveats', findingList(findings, WHOLE)),
  )
  return `${page}\n`
}

function scoresOn(summary: EvalSummary, ab: AbSummary, { model, gap }: AbResult): string {
  const [a, b] = [ab.a, ab.b].map((name) => summary.cells.find((cell) => cell.model === model && cell.prompt === name))
  if (!a || !b) return ''
  const table = (title: string, rows: string[][]): string =>
    markdownTable({ head: [title, promptTitle(a), promptTitle(b), 'Gap'], rows, names: 1 })
  const row = (name: string, scoreIn: (cell: CellSummary) => number | null | undefined): string[] => {
    const [left = null, right = null] = [scoreIn(a), scoreIn(b)]
    return [
      name,
      formatScore(left),
      formatScore(right),
      left === null || right === null ? UNKNOWN : formatSigned(right - left),
    ]
  }
  const fixtures = summary.cases.map(({ id }, index) => row(id, (cell) => cell.cases[index]?.mean))
  const criteria = summary.criteria.map(({ name }) => row(name, (cell) => cell.criteria[name]?.mean))
  return blocks(
    `## Scores on ${escapeMarkdown(modelTitle(summary, model))}`,
    table('Fixture', [...fixtures, ['Total', formatInterval(a.score), formatInterval(b.score), formatDifference(gap)]]),
    `<sub>${escapeMarkdown(`The gap is ${ab.b} less ${ab.a}. Totals have 95% intervals, for fixtures like these.`)}</sub>`,
    table('Criterion', criteria),
  )
}

function wording(ab: AbSummary, { prompts }: EvalPlan): string {
  if (ab.edits.length === 0) return 'The two are identical.'
  const sources = [ab.a, ab.b].map((name) => prompts.find((prompt) => prompt.name === name)?.source ?? '')
  const areInstructions = sources.every((source) => INSTRUCTIONS.test(source))
  const [a = '', b = ''] = sources.map((source) =>
    fromLiteral(areInstructions ? source.replace(INSTRUCTIONS, '$1') : source),
  )
  // Programs look for the one line that starts with this word, and a prompt may have such a line too.
  return markdownDiff(a, b).replace(/^Verdict:/gm, 'Verdict&#58;')
}
