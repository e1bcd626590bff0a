import type { Baseline } from '../../core/baseline.js'
import type { Decision } from '../../core/records.js'
import type { EvalData } from '../../core/run-data.js'
import { whyNoGate } from '../cells/completeness.js'
import type { CellScores, EvalScores } from '../cells/scores.js'
import { listed } from '../wording.js'
import { describeChange } from './change.js'
import { type Match, matchCell } from './match.js'
import { whyStale, whyUndecided } from './obstacles.js'
import type { Regression } from './result.js'
import { sitsOut } from './snapshot.js'
import { type CellTest, pairedTotals, testCells } from './tests.js'
import { wordAdvice, wordFinding, wordWarnings } from './wording.js'

export type { Change, Regression } from './result.js'
export { toBaseline } from './snapshot.js'

type CellName = Pick<Regression, 'prompt' | 'model'>

/** A regression before it is known whether it is accepted. */
interface Finding extends Pick<Regression, 'prompt' | 'model' | 'kind' | 'change' | 'warnings'> {
  text: string
}

const STATUS: Record<Regression['kind'], Decision> = {
  drop: 'failed',
  collapse: 'failed',
  drift: 'failed',
  'grading-changed': 'failed',
  stale: 'failed',
  held: 'passed',
  improved: 'passed',
  'not-measured': 'passed',
  new: 'passed',
  undecided: 'undecided',
}

/** One for each cell, then one for each of the baseline's cells that the eval has lost. None without a baseline. */
export function judgeRegressions(data: EvalData, scores: EvalScores): Regression[] {
  if (!data.baseline) return []
  const { baseline, source, accepted } = data.baseline
  const found = findAll(baseline, scores)
  if (!accepted) return found.map((finding) => conclude(finding, source))

  const deciding = findAll(accepted, scores)
  const reported = found.map((finding) => {
    const decider = deciding.find((other) => isSameCell(other, finding))
    if (decider && (STATUS[decider.kind] !== 'passed' || finding.kind === 'undecided')) return conclude(decider)
    return accept(finding)
  })
  const lost = deciding.filter((finding) => !found.some((other) => isSameCell(other, finding)))
  return [...reported, ...lost.map((finding) => conclude(finding))]
}

function conclude({ text, ...finding }: Finding, source = ''): Regression {
  const reason = [text, ...wordAdvice(finding.kind, source), ...finding.warnings].join(' ')
  return { ...finding, status: STATUS[finding.kind], accepted: false, reason }
}

/** There is a new baseline already, so no advice to record one. */
function accept({ text, ...finding }: Finding): Regression {
  const accepted = STATUS[finding.kind] === 'failed'
  const reason = [...(accepted ? ['Accepted with the new baseline.'] : []), text, ...finding.warnings].join(' ')
  return { ...finding, status: 'passed', accepted, reason }
}

function findAll(baseline: Baseline, scores: EvalScores): Finding[] {
  const { plan, cells } = scores
  const prepared = cells.map((cell) => prepare(baseline, scores, cell))
  const tests = testCells(
    prepared.filter((one) => 'cases' in one),
    plan,
  )
  const findings = prepared.map((one, index) => ('cases' in one ? compared(cells[index]!, one, tests.get(one)!) : one))
  // A filter that leaves only new cells must not pass for a check of the old ones.
  const narrowed = whyNoGate(plan, [])
  if (narrowed !== null) {
    const absent = baseline.cells.filter(
      (stored) => !sitsOut(plan, stored) && !cells.some((cell) => isSameCell(cell, stored)),
    )
    return [...findings, ...absent.map((cell) => uncompared(cell, 'undecided', narrowed))]
  }
  const lost = baseline.cells.filter(
    (stored) => !sitsOut(plan, stored) && !cells.some((cell) => isSameCell(cell, stored)),
  )
  const stale = (cell: CellName): Finding =>
    uncompared(
      cell,
      'stale',
      `The baseline is stale: it has "${cell.prompt}" on ${cell.model}, which the eval no longer has.`,
    )
  const isLeftOut = lost.length === 0 && findings.every(({ kind }) => kind === 'new')
  const leftOut = (cell: CellName): Finding =>
    uncompared(
      cell,
      'undecided',
      `No cell of the baseline ran, since this run's models are ${listed(plan.models.map(({ name }) => name))}.`,
    )
  return [...findings, ...lost.map(stale), ...(isLeftOut ? baseline.cells.map(leftOut) : [])]
}

/** What can be compared of a cell, or the finding that nothing can. */
function prepare(baseline: Baseline, { plan }: EvalScores, cell: CellScores): Match | Finding {
  const stored = baseline.cells.find((other) => isSameCell(other, cell))
  if (!stored) return uncompared(cell, 'new', 'New since the baseline, so there is nothing to compare it with.')
  const incomplete = whyUndecided(plan, cell)
  if (incomplete) return uncompared(cell, 'undecided', incomplete)
  const match = matchCell(plan, cell, stored)
  const stale = whyStale(match)
  if (stale) return uncompared(cell, 'stale', stale)
  if (pairedTotals(match).length > 0) return match
  const why = match.otherCriteria.unjudged.length > 0 ? ', since judges are off (NO_JUDGE)' : ''
  return uncompared(cell, 'undecided', `No case has a score in both the run and the baseline${why}.`)
}

function uncompared({ prompt, model }: CellName, kind: Regression['kind'], text: string): Finding {
  return { prompt, model, kind, text, change: null, warnings: [] }
}

function compared({ prompt, model }: CellName, match: Match, test: CellTest): Finding {
  const kind = kindOf(match, test)
  const change = describeChange(match, test)
  return {
    prompt,
    model,
    kind,
    text: wordFinding(kind, match, change),
    change,
    warnings: wordWarnings(match, change, test),
  }
}

function kindOf(match: Match, { blockedBy, hangsOnErrors, improved }: CellTest): Regression['kind'] {
  // A judge may waver over the same reply, so its scores must move by more than chance.
  if (match.regraded.some(({ byChance }) => !byChance || blockedBy || improved)) return 'grading-changed'
  if (hangsOnErrors) return 'undecided'
  if (blockedBy && !match.requestsChanged) return 'drift'
  if (blockedBy) return blockedBy === 'mean' ? 'drop' : 'collapse'
  if (improved) return 'improved'
  return match.cached && !match.requestsChanged ? 'not-measured' : 'held'
}

function isSameCell(a: CellName, b: CellName): boolean {
  return a.prompt === b.prompt && a.model === b.model
}
