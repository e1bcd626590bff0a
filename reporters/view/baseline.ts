import type { EvalSummary, Regression } from '../../src/analysis/summary.js'
import { groupBy } from '../../src/core/collections.js'
import type { Finding } from './findings.js'
import { counted, formatDifference, formatScore, listed, modelTitle } from './format.js'
import { type Table, tableOf } from './tables.js'

const CHANGES: Record<Regression['kind'], string> = {
  drop: 'dropped',
  collapse: 'cases collapsed',
  drift: 'drifted',
  'grading-changed': 'grading changed',
  stale: 'stale baseline',
  held: 'held',
  improved: 'improved',
  'not-measured': 'not measured',
  new: 'new',
  undecided: 'undecided',
}

export function changeTitle({ kind, accepted }: Regression): string {
  return accepted ? `${CHANGES[kind]}, accepted` : CHANGES[kind]
}

/** Cells with the same finding share a line. The short form also has one line for all the cells that held. */
export function baselineFindings(summary: EvalSummary, isShort: boolean): Finding[] {
  const { regressions } = summary
  const isQuiet = ({ kind, accepted }: Regression): boolean => !accepted && (kind === 'held' || kind === 'not-measured')
  const quiet = isShort && regressions.filter(isQuiet).length > 1 ? regressions.filter(isQuiet) : []
  const said = regressions.flatMap((one): (Finding & { one: Regression })[] => {
    const { status, accepted, warnings, reason, kind } = one
    if (quiet.includes(one)) return warnings.map((text) => ({ one, mark: 'warning', text, topic: 'baseline' }))
    const mark = status === 'passed' && (accepted || warnings.length > 0) ? 'warning' : status
    return [{ one, mark, text: reason, topic: `baseline ${kind}` }]
  })
  const alike = [...groupBy(said, ({ mark, text }) => `${mark}\0${text}`).values()].map((group): Finding => {
    const { mark, text, topic } = group[0]!
    const cells = group.map(({ one }) => `${one.prompt} on ${modelTitle(summary, one.model)}`)
    const isAll = group.length > 1 && group.length === regressions.length
    return { mark, title: `Baseline · ${isAll ? 'all cells' : listed(cells, 3)}`, text, topic, isWhole: true }
  })
  return [...alike, ...describeQuiet(quiet).map((text): Finding => ({ mark: 'passed', title: 'Baseline', text }))]
}

/** Speaks for all the cells that held by the one in which the largest drop could hide. */
function describeQuiet(quiet: Regression[]): string[] {
  const held = quiet.flatMap(({ kind, change }) => (kind === 'held' && change ? change : []))
  const blindest = held.toSorted((a, b) => b.mde - a.mde)[0]
  const cached = quiet.length - held.length
  return [
    blindest &&
      `no regression found in ${counted(held.length, 'cell')}. A drop under ${formatScore(blindest.mde)} could have been missed; ${counted(blindest.trialsToHalve, 'trial')} a case would halve that.`,
    cached > 0 && `${counted(cached, 'cell')} not measured again, since every reply came from the cache.`,
  ].filter((text) => typeof text === 'string')
}

export function baselineTable(summary: EvalSummary): Table {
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
    ],
  )
}
