import type { Baseline, BaselineCase, BaselineCell } from '../../core/baseline.js'
import { sumOf } from '../../core/collections.js'
import type { EvalPlan } from '../../core/plan.js'
import { isSameCell } from '../../core/round.js'
import type { Matrix } from '../../stats/matrix.js'
import type { CellScores, CriterionScore, EvalScores } from '../cells/scores.js'
import { type Kinship, pairCells, type Pairing } from './pairing.js'
import { isSameCase, modelOf, NO_REPLY, sitsOut, snapshot } from './snapshot.js'

export interface MatchedCase {
  id: string
  before: BaselineCase
  after: BaselineCase
  /** The compared criteria that apply to the case on both sides. */
  criteria: string[]
}

/** What a cell and its baseline have in common, and where they part. */
export interface Match {
  cell: CellScores
  stored: BaselineCell
  current: BaselineCell
  kinship: Kinship
  cases: MatchedCase[]
  /** The baseline's, for the compared criteria, so that a new weight cannot hide a drop. */
  weights: Map<string, number>
  baselineCases: number
  otherCases: Record<'added' | 'edited' | 'removed', string[]>
  otherCriteria: Record<'added' | 'missing' | 'reweighted' | 'unjudged', string[]>
  requestsChanged: boolean
  sameReplies: boolean
  /** Criteria that give the same replies other scores. A real judge can do that by chance. */
  regraded: { name: string; byChance: boolean }[]
  cached: boolean
}

const known = new WeakMap<EvalScores, WeakMap<Baseline, Match[]>>()

/** The run's cells beside the baseline's. The gate asks after each of its rounds, which change none of this. */
export function matchBaseline(scores: EvalScores, baseline: Baseline): { matches: Match[]; lost: BaselineCell[] } {
  const { plan, cells } = scores
  const due = baseline.cells.filter((stored) => !sitsOut(plan, stored))
  const kept = known.get(scores) ?? new WeakMap<Baseline, Match[]>()
  const matches =
    kept.get(baseline) ??
    // What a filter left out has not been replaced.
    pairCells(
      due,
      cells.map((cell) => snapshot(plan, cell)),
      plan.filter === null,
    ).map((pairing) =>
      matchCell(
        plan,
        baseline,
        cells.find((cell) => isSameCell(cell, pairing.after))!,
        pairing,
      ),
    )
  known.set(scores, kept.set(baseline, matches))
  return { matches, lost: due.filter((stored) => !matches.some((match) => match.stored === stored)) }
}

function matchCell(
  plan: EvalPlan,
  baseline: Baseline,
  cell: CellScores,
  { before: stored, after: current, kinship }: Pairing,
): Match {
  const [was, now] = [modelOf(baseline, stored), plan.models.find(({ name }) => name === cell.model)]
  const isSameModel = stored.settings === current.settings && (!was || was.routing === now?.routing)
  const [storedCases, currentCases] = [byId(stored), byId(current)]
  const common = current.cases.flatMap((after) => {
    const before = storedCases.get(after.id)
    return before && isSameCase(before, after) ? [{ id: after.id, before, after }] : []
  })
  const unjudged = criteriaWith(cell, (result) => result.state === 'unjudged')
  const weights = new Map(
    Object.entries(stored.weights).filter(([name]) => Object.hasOwn(current.weights, name) && !unjudged.includes(name)),
  )
  const cases = common.map((row) => ({
    ...row,
    criteria: [...weights.keys()].filter((name) => has(row.before, name) && has(row.after, name)),
  }))
  // A `when` that now leaves out every case removes a criterion as surely as deleting it.
  const isMissing = (name: string): boolean =>
    !Object.hasOwn(current.weights, name) ||
    (common.some(({ before }) => has(before, name)) && !common.some(({ after }) => has(after, name)))
  const sameReplies = cases.every(hasSameReplies)
  const judged = criteriaWith(cell, (result) => result.state === 'scored' && result.judge?.simulated === false)
  const measured = criteriaWith(cell, (result) => result.state === 'scored' && result.isMeasured === true)
  const regraded = [...weights.keys()].filter(
    (name) => sameReplies && !measured.includes(name) && cases.some((row) => isRegraded(row, name)),
  )
  const ids = [...currentCases.keys()]
  return {
    cell,
    stored,
    current,
    kinship,
    cases,
    weights,
    baselineCases: stored.cases.length,
    otherCases: {
      added: ids.filter((id) => !storedCases.has(id)),
      edited: ids.filter((id) => storedCases.has(id) && !isSameCase(storedCases.get(id)!, currentCases.get(id)!)),
      removed: [...storedCases.keys()].filter((id) => !currentCases.has(id)),
    },
    otherCriteria: {
      added: Object.keys(current.weights).filter((name) => !Object.hasOwn(stored.weights, name)),
      missing: Object.keys(stored.weights).filter(isMissing),
      reweighted: [...weights].filter(([name, weight]) => current.weights[name] !== weight).map(([name]) => name),
      unjudged,
    },
    requestsChanged: plan.runsCode ? !sameReplies : !isSameModel || cases.some(hasOtherRequest),
    sameReplies,
    regraded: regraded.map((name) => ({ name, byChance: judged.includes(name) })),
    cached: cell.cases.every((row) => row.trials.every((trial) => trial.reply?.cached)),
  }
}

export interface Sides {
  before: Matrix
  after: Matrix
}

/** Each trial's total, with a row for each of `match.cases`. Errors count alike on both sides. */
export function totals({ cases, weights }: Match, errorsAs: 0 | 1 | null): Sides {
  const side = (name: keyof Sides): Matrix => cases.map((row) => caseTotals(row[name], row.criteria, weights, errorsAs))
  return { before: side('before'), after: side('after') }
}

export function criterionScores({ cases }: Match, criterion: string): Sides {
  const side = (name: keyof Sides): Matrix =>
    cases.map((row) => (row.criteria.includes(criterion) ? row[name].scores[criterion]! : []))
  return { before: side('before'), after: side('after') }
}

function caseTotals(
  row: BaselineCase,
  criteria: string[],
  weights: Match['weights'],
  errorsAs: 0 | 1 | null,
): Matrix[number] {
  const totalWeight = sumOf(criteria, (name) => weights.get(name)!)
  if (totalWeight === 0) return []
  return row.scores[criteria[0]!]!.map((_, trial) => {
    let total = 0
    for (const name of criteria) {
      const score = row.scores[name]![trial] ?? null
      if (score === null) return errorsAs
      total += weights.get(name)! * score
    }
    return total / totalWeight
  })
}

function byId(cell: BaselineCell): Map<string, BaselineCase> {
  return new Map(cell.cases.map((row) => [row.id, row]))
}

function has(row: BaselineCase, criterion: string): boolean {
  return Object.hasOwn(row.scores, criterion)
}

function criteriaWith(cell: CellScores, test: (result: CriterionScore) => boolean): string[] {
  const occurs = (index: number): boolean =>
    cell.cases.some((row) => row.trials.some(({ criteria }) => criteria[index] && test(criteria[index])))
  return cell.criteria.filter((_, index) => occurs(index)).map(({ name }) => name)
}

function hasOtherRequest({ before, after }: MatchedCase): boolean {
  return before.request !== null && after.request !== null && before.request !== after.request
}

/** Over the trials that both sides have, since a baseline may hold more trials than a run. */
function hasSameReplies({ before, after }: MatchedCase): boolean {
  const earlier = before.replies.split(' ')
  return after.replies
    .split(' ')
    .every((reply, trial) => reply === NO_REPLY || [reply, NO_REPLY, undefined].includes(earlier[trial]))
}

function isRegraded({ before, after, criteria }: MatchedCase, criterion: string): boolean {
  if (!criteria.includes(criterion)) return false
  const earlier = before.scores[criterion]!
  return after.scores[criterion]!.some((score, trial) => score !== null && (earlier[trial] ?? score) !== score)
}
