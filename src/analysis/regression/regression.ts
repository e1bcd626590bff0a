import type { Baseline } from '../../core/baseline.js'
import { caseTitles } from '../../core/case-titles.js'
import type { BaselineChoice, Decision } from '../../core/records.js'
import { type CellId, isSameCell } from '../../core/round.js'
import type { EvalData } from '../../core/run-data.js'
import { whyNoGate } from '../cells/completeness.js'
import type { EvalScores } from '../cells/scores.js'
import { listed, sentences } from '../wording.js'
import { describeChange } from './change.js'
import { type Confirmation, inquire, type Inquiry } from './confirmation.js'
import { furtherTrials, totalOf } from './extra.js'
import { type Match, matchBaseline, type MatchedCase } from './match.js'
import { whyUncompared } from './obstacles.js'
import { predecessorOf } from './pairing.js'
import type { Regression } from './result.js'
import { type CellTest, testCells } from './tests.js'
import { whatFell, wordAdvice, wordFinding, wordUpgrade, wordWarnings } from './wording.js'

export type { Change, Regression } from './result.js'

/** A regression before it is known whether it is accepted. */
interface Finding extends Omit<Regression, 'status' | 'reason' | 'brief' | 'accepted'> {
  text: string
  /** What fell, for a cell that failed. */
  detail?: string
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
  unconfirmed: 'passed',
  undecided: 'undecided',
}

/** One for each cell, then one for each of the baseline's cells that the eval has lost. None without a baseline. */
export function judgeRegressions(data: EvalData, scores: EvalScores): Regression[] {
  if (!data.baseline) return []
  const titles = caseTitles(data.plan.cases)
  const titled = (text: string): string =>
    text.replace(/\b[\da-f]{12}\b/g, (id) => (titles.has(id) ? `"${titles.get(id)}"` : id))
  return judge(data, scores, data.baseline).map((one) => ({
    ...one,
    reason: titled(one.reason),
    warnings: one.warnings.map(titled),
    brief: { ...one.brief, finding: titled(one.brief.finding) },
  }))
}

function judge(data: EvalData, scores: EvalScores, choice: BaselineChoice): Regression[] {
  const { baseline, source, accepted, confirms, whyNoConfirm = 'the run did not confirm' } = choice
  const deciding = findAll(data, scores, accepted ?? baseline, confirms ? undefined : whyNoConfirm)
  if (!accepted) return deciding.map((finding) => conclude(finding, wordAdvice(finding.kind, source)))

  const found = findAll(data, scores, baseline, 'a new baseline decides')
  const decided = (finding: Finding): Regression => conclude(finding, wordAdvice(finding.kind, ''))
  const reported = found.map((finding) => {
    const decider = deciding.find((other) => isSameCell(other, finding))
    if (decider && (STATUS[decider.kind] !== 'passed' || finding.kind === 'undecided')) return decided(decider)
    return accept(finding)
  })
  return [...reported, ...deciding.filter((finding) => !found.some((other) => isSameCell(other, finding))).map(decided)]
}

function conclude({ text, detail, ...finding }: Finding, advice: string | null): Regression {
  const reason = sentences(text, detail, advice, ...finding.warnings)
  return { ...finding, status: STATUS[finding.kind], accepted: false, reason, brief: { finding: text, advice } }
}

/** There is a new baseline already, so no advice to record one. */
function accept(finding: Finding): Regression {
  const accepted = STATUS[finding.kind] === 'failed'
  const text = sentences(accepted && 'Accepted with the new baseline.', finding.text)
  return { ...conclude({ ...finding, text, unguardedCases: [] }, null), status: 'passed', accepted }
}

function findAll(data: EvalData, scores: EvalScores, baseline: Baseline, whyOff: string | undefined): Finding[] {
  const { plan, cells } = scores
  const { matches, lost } = matchBaseline(scores, baseline)
  const comparable = matches.filter((match) => whyUncompared(plan, match) === null)
  const more = (match: Match, row: MatchedCase): (number | null)[] =>
    furtherTrials(data, match, row).map((record) => totalOf(match, row, record))
  const tests = testCells(comparable, { ...plan, level: data.baseline?.level, more })
  const inquiries = inquire(data, matches, whyOff)
  const findings = cells.map((cell) => {
    const match = matches.find((one) => one.cell === cell)
    if (!match) return uncompared(cell, 'new', 'New since the baseline, so there is nothing to compare it with.')
    const obstacle = whyUncompared(plan, match)
    return obstacle
      ? uncompared(cell, obstacle.kind, obstacle.text)
      : compared(data, baseline, match, tests.get(match)!, inquiries.get(match))
  })

  // A filter that leaves only new cells must not pass for a check of the old ones.
  const narrowed = whyNoGate(plan, [])
  if (narrowed !== null) return [...findings, ...lost.map((cell) => uncompared(cell, 'undecided', narrowed))]
  if (matches.length + lost.length === 0) {
    const why = `No cell of the baseline ran, since this run's models are ${listed(plan.models.map(({ name }) => name))}.`
    return [...findings, ...baseline.cells.map((cell) => uncompared(cell, 'undecided', why))]
  }
  const isAmbiguous = findings.some(({ kind }) => kind === 'new')
  const stale = ({ prompt, model }: CellId): string =>
    `The baseline is stale: it has "${prompt}" on ${model}, which the eval no longer has${isAmbiguous ? ', and no one new cell clearly takes its place' : ''}.`
  return [...findings, ...lost.map((cell) => uncompared(cell, 'stale', stale(cell)))]
}

function uncompared({ prompt, model }: CellId, kind: Regression['kind'], text: string): Finding {
  return {
    prompt,
    model,
    kind,
    text,
    change: null,
    warnings: [],
    predecessor: null,
    confirmation: null,
    unguardedCases: [],
  }
}

function compared(
  data: EvalData,
  baseline: Baseline,
  match: Match,
  test: CellTest,
  inquiry: Inquiry | undefined,
): Finding {
  const { cell, stored, current, kinship, otherCases } = match
  const kind = kindOf(match, test, inquiry)
  const hasFallen = ['drop', 'collapse', 'drift'].includes(kind)
  const change = describeChange(data, baseline, match, { test, inquiry, isBlocked: hasFallen })
  const { blocked: _blocked, isLeftOff: _isLeftOff, ...confirmation } = inquiry ?? {}
  return {
    prompt: cell.prompt,
    model: cell.model,
    kind,
    text: sentences(wordFinding(kind, match, change, inquiry), wordUpgrade(kind, baseline)),
    detail: hasFallen ? whatFell(change) : undefined,
    change,
    warnings: wordWarnings(match, change, test),
    predecessor: predecessorOf({ before: stored, after: current, kinship }),
    confirmation: inquiry ? (confirmation as Confirmation) : null,
    unguardedCases: [...otherCases.added, ...otherCases.edited],
  }
}

function kindOf(match: Match, test: CellTest, inquiry: Inquiry | undefined): Regression['kind'] {
  const { hangsOnErrors, improved } = test
  const isAtHand = !inquiry || inquiry.method === 'at-hand'
  const confirmed = inquiry?.blocked && (inquiry.blocked.case === undefined ? 'mean' : 'collapse')
  const blockedBy = isAtHand ? test.blockedBy : confirmed
  // A judge may waver over the same reply, so its scores must move by more than chance.
  if (match.regraded.some(({ byChance }) => !byChance || blockedBy || improved)) return 'grading-changed'
  if (hangsOnErrors && !confirmed) return 'undecided'
  if (blockedBy && !match.requestsChanged) return 'drift'
  if (blockedBy) return blockedBy === 'mean' ? 'drop' : 'collapse'
  if (!isAtHand && (inquiry.suspects.cell || inquiry.suspects.cases.length > 0)) return 'unconfirmed'
  if (improved) return 'improved'
  return match.cached && !match.requestsChanged ? 'not-measured' : 'held'
}
