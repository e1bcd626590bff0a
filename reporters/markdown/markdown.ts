import type { EvalSummary, Summary } from '../../src/analysis/summary.js'
import { breakdown } from '../view/breakdown.js'
import { statusTitle } from '../view/captions.js'
import { originOf } from '../view/edits.js'
import { evalStatus, runFindings } from '../view/findings.js'
import { counted, describePlan, describeSpending } from '../view/format.js'
import { markdownDigest } from './digest.js'
import { markdownEdits } from './edits.js'
import { markdownSearch } from './search.js'
import { markdownSections } from './table.js'
import { blocks, escapeMarkdown } from './text.js'
import { findingList, type Limits, MARKS, verdictBlocks, WHOLE } from './verdicts.js'

const SHORT: Limits = { items: 8, rows: 12, characters: 700 }
/** Under half of what GitHub allows a comment, so that a workflow can add to it. */
const MOST_SHORT_BYTES = 30_000
const CUT_NOTICE_BYTES = 200

const STATUS_MARKS = { passed: MARKS.passed, failed: MARKS.failed, incomplete: MARKS.undecided }

/** `report.md`, or with `short` the form that fits a pull request's comment. */
export function renderMarkdown(summary: Summary, { short = false }: { short?: boolean } = {}): string {
  if (short) return `${shortForm(summary)}\n`
  const evals = summary.evals.flatMap((one) => [...evalBlocks(summary, one, WHOLE), markdownSections(breakdown(one))])
  return `${blocks(...opening(summary, WHOLE), ...evals)}\n`
}

function opening(summary: Summary, limits: Limits): string[] {
  return [
    `# ${STATUS_MARKS[summary.status]} Evals: ${statusTitle(summary)
      .toLowerCase()
      .replace(/: (.*)/, ' ($1)')}`,
    escapeMarkdown(`Run ${summary.id} · ${describeSpending(summary)}`, limits.characters),
    findingList(runFindings(summary), limits),
  ]
}

function evalBlocks(run: Summary, summary: EvalSummary, limits: Limits): string[] {
  const mark = run.evals.length > 1 ? `${STATUS_MARKS[evalStatus(run, summary)]} ` : ''
  return [
    `## ${mark}${escapeMarkdown(summary.name, limits.characters)}`,
    escapeMarkdown(`${originOf(summary)} · ${describePlan(summary)}`, limits.characters),
    markdownSearch(summary.search),
    ...verdictBlocks(run, summary, limits),
    markdownEdits(summary),
    markdownDigest(summary, limits !== WHOLE),
  ]
}

/** Evals that did not pass come first, so that a cut falls on what matters least. */
function shortForm(summary: Summary): string {
  const evals = (['failed', 'incomplete', 'passed'] as const).flatMap((status) =>
    summary.evals.filter((one) => evalStatus(summary, one) === status),
  )
  const kept: string[] = []
  let room = MOST_SHORT_BYTES - CUT_NOTICE_BYTES
  const fits = (block: string): boolean => {
    const size = Buffer.byteLength(block) + 2
    if (size > room) return false
    room -= size
    kept.push(block)
    return true
  }
  const isOpeningWhole = opening(summary, SHORT).map(fits).every(Boolean)
  const cutAt = evals.findIndex((one) => !evalBlocks(summary, one, SHORT).every(fits))
  const unshown = cutAt < 0 ? 0 : evals.length - cutAt - 1
  const isCut = cutAt >= 0 || !isOpeningWhole
  const notice = `Cut to fit a comment${unshown > 0 ? `, without ${counted(unshown, 'more eval')}` : ''}. `
  return blocks(
    ...kept,
    `<sub>${isCut ? notice : ''}The run’s report.md has every table, and its report.html the replies.</sub>`,
  )
}
