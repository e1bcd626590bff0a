import { caseMeans } from '../../stats/matrix.js'
import { mean } from '../../stats/moments.js'
import type { EvalPlan, PlannedModel } from '../../core/plan.js'
import type { AnalyzedCell } from '../cells/cell.js'
import { whyIncomplete } from '../cells/completeness.js'
import {
  beatsOnTheseCases,
  FEWEST_CASES,
  LEVEL,
  ROUNDING,
  sampleOf,
  surelyBeats,
  survivesErrors,
} from '../cells/sample.js'
import type { CellSummary, Comparison, CriterionSummary, Verdict } from '../summary.js'
import { wordVerdict, type Lead } from './wording.js'

interface Contest {
  plan: EvalPlan
  model: PlannedModel
  cells: readonly AnalyzedCell[]
  comparisons: readonly Comparison[]
  criteria: readonly CriterionSummary[]
}

/** Which of one model's prompts is best, if the data can tell. */
export function decideVerdict(contest: Contest): Verdict {
  const { plan, model, cells, comparisons } = contest
  const [first, ...rivals] = cells.toSorted((a, b) => byScore(a.summary, b.summary))
  const leader = first?.summary.score ? first : undefined
  const leads = leader ? rivals.map((rival) => leadOver(leader, rival, comparisons, plan.seed)) : []
  const counts = cells.map(({ summary }) => summary.trials)
  const undecided = whyIncomplete(plan, counts) ?? (leader ? null : 'No reply has a score.')
  const cases = leader?.summary.cases.filter((one) => one.mean !== null).length ?? 0

  let kind: Verdict['kind'] = 'cannot-tell'
  if (!leader || undecided !== null) kind = 'undecided'
  else if (rivals.length === 0) kind = 'single'
  else if (leads.every((lead) => lead.stands)) kind = 'winner'
  else if (cases < FEWEST_CASES) {
    if (rivals.every((rival) => surelyBeats(leader.sample, rival.sample, plan.seed, beatsOnTheseCases)))
      kind = 'these-cases'
  }

  const behind = kind === 'undecided' ? [] : leads.filter((lead) => lead.stands).map((lead) => lead.rival)
  const contenders = (leader ? [leader, ...rivals] : [])
    .map(({ summary }) => summary)
    .filter(({ prompt }) => !behind.includes(prompt))
  const winner = kind === 'winner' ? leader!.summary.prompt : null
  const verdict = {
    kind,
    leader: leader?.summary.prompt ?? null,
    contenders: contenders.map(({ prompt }) => prompt),
    behind,
    cheapest: kind === 'cannot-tell' ? cheapestOf(contenders) : null,
    gap: leads[0]?.paired?.diff.mean ?? null,
    mde: leads[0]?.paired?.mde ?? null,
    cases,
    trials: model.trials,
    partial: cells.some(({ summary }) => summary.partial),
    deterministic: kind === 'undecided' || kind === 'single' ? null : deterministicVerdict(contest, winner),
  }
  return { model: model.name, winner, reason: wordVerdict(verdict, leads, undecided), ...verdict }
}

/** Best first, and cells without a score last. */
export function byScore(a: CellSummary, b: CellSummary): number {
  const gap = (b.score?.mean ?? -1) - (a.score?.mean ?? -1)
  return Math.abs(gap) < ROUNDING ? 0 : gap
}

function leadOver(leader: AnalyzedCell, rival: AnalyzedCell, comparisons: readonly Comparison[], seed: number): Lead {
  const names = [leader.summary.prompt, rival.summary.prompt]
  const pair = comparisons.find(({ a, b }) => names.includes(a) && names.includes(b))
  const lead = { rival: rival.summary.prompt, errors: leader.sample.errors + rival.sample.errors }
  if (!pair) return { ...lead, paired: null, isSignificant: false, stands: false }
  const { mean, low, high } = pair.diff
  const diff = pair.b === names[0] ? pair.diff : { mean: 0 - mean, low: 0 - high, high: 0 - low }
  const isSignificant = diff.mean > 0 && pair.p <= LEVEL
  const stands = isSignificant && (pair.better !== null || survivesErrors(leader.sample, rival.sample, seed))
  return { ...lead, paired: { diff, p: pair.p, mde: pair.mde }, isSignificant, stands }
}

function cheapestOf(cells: CellSummary[]): string | null {
  if (cells.length < 2 || cells.some((cell) => cell.costPerTrialUsd === null)) return null
  const byCost = cells.toSorted((a, b) => a.costPerTrialUsd! - b.costPerTrialUsd!)
  return byCost[0]!.costPerTrialUsd! * (1 + ROUNDING) < byCost.at(-1)!.costPerTrialUsd! ? byCost[0]!.prompt : null
}

function deterministicVerdict({ plan, cells, criteria }: Contest, winner: string | null): Verdict['deterministic'] {
  const names = criteria.filter(({ source, weight }) => source === 'code' && weight > 0).map(({ name }) => name)
  const isJudged = cells.some(({ summary: { weightShares } }) => weightShares.judge + weightShares.labels > 0)
  if (!isJudged || names.length === 0) return null
  const [leader, ...rivals] = cells
    .map(({ scores }) => {
      const sample = sampleOf(scores, { criteria: names })
      const means = caseMeans(sample.scores)
      return { prompt: scores.prompt, sample, mean: means.length > 0 ? mean(means) : -1 }
    })
    .sort((a, b) => b.mean - a.mean)
  const other = rivals.every((rival) => surelyBeats(leader!.sample, rival.sample, plan.seed)) ? leader!.prompt : null
  if (other === winner) return null
  const outcome = other === null ? 'no prompt wins' : `${other} wins`
  return { winner: other, reason: `On the deterministic criteria alone, ${outcome}.` }
}
