import { describeEdit } from '../../src/analysis/edits/wording.js'
import type { AbSummary, EditEffect, EvalSummary } from '../../src/analysis/summary.js'
import { formatCount, formatDifference, formatP, formatSigned, UNKNOWN } from '../../src/analysis/wording.js'
import type { Table } from './tables.js'

const FINDINGS = { helps: 'helps', harms: 'harms', unclear: 'cannot tell' }
const INTERACTIONS = { together: ', with others', redundant: ', alone' }

/** The table of effects, the same in every report. */
export function effectsTable({ a, b }: AbSummary, effects: readonly EditEffect[]): Table {
  return {
    names: 2,
    head: ['Edit', 'Finding', 'Effect', 'p (Holm)', `On ${a}`, `On ${b}`, 'Tokens in', 'Tokens out'],
    rows: effects.map(({ edit, finding, interaction, effect, pAdjusted, onA, onB, tokens }) => [
      String(edit),
      FINDINGS[finding] + (interaction ? INTERACTIONS[interaction] : ''),
      formatDifference(effect),
      formatP(pAdjusted),
      formatSigned(onA),
      formatSigned(onB),
      ...[tokens?.input, tokens?.output].map((change) =>
        change === undefined ? UNKNOWN : formatSigned(change, formatCount),
      ),
    ]),
  }
}

export function effectsCaption({ a, b }: AbSummary): string {
  return `An effect is the mean of what the edit adds to ${a} and what ${b} loses without it. It holds for these cases, and its 95% interval is corrected for the number of edits. Tokens are for one trial.`
}

export function editsTitle({ a, b, explained }: AbSummary): string {
  return `Edits from ${a} to ${b}${explained ? '' : ' (untested)'}`
}

/** `Adds "Be brief."`, in the order of the edits' numbers. */
export function editDescriptions({ edits }: AbSummary, longest?: number): string[] {
  return edits.map((edit) => describeEdit(edit, longest).replace(/^./, (first) => first.toUpperCase()))
}

export function mergeNote({ mergedTo }: AbSummary): string | null {
  return mergedTo === null
    ? null
    : `Neighbouring edits were merged to keep within ${mergedTo}. Raise --max-edits to split them.`
}

/** The eval that `promptbench ab` makes has a name and a file that mean nothing to the reader. */
function isGenerated({ file }: EvalSummary): boolean {
  return file.startsWith('.promptbench/ab/')
}

export function evalTitle(summary: EvalSummary): string {
  const { ab, name } = summary
  return ab && isGenerated(summary) ? `${ab.origins.a} vs ${ab.origins.b}` : name
}

/** The files that a reader knows the eval by. */
export function originOf(summary: EvalSummary): string {
  const { ab, file } = summary
  if (!ab) return file
  const sides = `${ab.a} is ${ab.origins.a}, ${ab.b} is ${ab.origins.b}`
  return isGenerated(summary) ? sides : ab.origins.a === ab.origins.b ? file : `${file} · ${sides}`
}
