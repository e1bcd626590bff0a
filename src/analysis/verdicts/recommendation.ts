import { type EvalPlan, marginOf } from '../../core/plan.js'
import { FEWEST_CASES } from '../../stats/gap.js'
import { caseMeans } from '../../stats/matrix.js'
import { mean, ROUNDING } from '../../stats/moments.js'
import { casesToSettle, noiseOf, trialsToSettle } from '../../stats/settle.js'
import { countTrials, whyIncomplete } from '../cells/completeness.js'
import type { Regression } from '../regression/result.js'
import {
  cellNamer,
  counted,
  formatBound,
  formatCost,
  formatCount,
  formatShort,
  listed,
  markSimulated,
  sentences,
} from '../wording.js'
import { pairOf } from './comparisons.js'
import { burdenOf, eligible, type Entrant } from './entrants.js'
import { scoresAt } from './lead.js'
import { Standings } from './standings.js'
import type { Recommendation, Verdict } from './summary.js'
import { LEAST_SAVING, wordPair, wordPrice } from './wording.js'

/** A runner-up that saves this much is named before one that is a safer bet but saves next to nothing. */
const REAL_SAVING = 0.1

/** What to ship, among all of an eval's cells. It is never one that a verdict calls clearly behind. */
export function recommend(plan: EvalPlan, all: Standings, verdicts: readonly Verdict[]): Recommendation | null {
  const entrants = all.ranked
  const counts = entrants.map(({ scores }) => countTrials(scores))
  if (entrants.length < 2 || whyIncomplete(plan, counts) !== null) return null
  if (entrants.some((one) => one !== all.leader && !all.lead(all.leader, one).gap)) return null

  const pool = eligible(entrants)
  const standings = pool.length === entrants.length ? all : new Standings(pool)
  const verdictOn = ({ model }: Entrant): Verdict => verdicts.find((verdict) => verdict.model === model)!
  const isCalledBehind = (one: Entrant): boolean => standings === all && verdictOn(one).behind.includes(one.prompt)
  const margin = marginOf(plan)
  const choice = standings.choose(margin, isCalledBehind)
  const bound = standings.bound(choice).most
  // The rules of an A/B can call a draw what the pair rule would not.
  const isWinner = choice === all.winner && verdictOn(choice).kind !== 'cannot-tell'
  const kind = isWinner ? 'winner' : bound <= margin + ROUNDING ? 'within-margin' : 'unsettled'

  const runnerUp = cheaperThan(choice, standings)
  const isOpen = runnerUp !== undefined && !standings.isBehind(runnerUp) && !isCalledBehind(runnerUp)
  const doubted = kind === 'unsettled' ? choice : isOpen ? runnerUp : undefined
  const facts = {
    prompt: choice.prompt,
    model: choice.model,
    kind,
    score: mean(caseMeans(choice.sample.scores)),
    bound,
    margin,
    costPer1000Usd: choice.costPerTrialUsd === null ? null : 1000 * choice.costPerTrialUsd,
    tokensPerReply: choice.tokens?.total ?? null,
    runnerUp: runnerUp
      ? { prompt: runnerUp.prompt, model: runnerUp.model, bound: standings.bound(runnerUp).most }
      : null,
    more: doubted ? whatWouldSettle(plan, doubted, standings) : null,
  } as const
  const nameOf = cellNamer(entrants)
  const unfit = entrants.filter((one) => !pool.includes(one))
  const isSimulated = plan.models.some(({ name, simulated }) => simulated && name === choice.model)
  const reason = sentences(
    wordChoice(facts, nameOf(choice), unfit.length > 0 && pool.length === 1),
    wordCost(facts, isSimulated),
    runnerUp && wordRunnerUp(runnerUp, choice, standings, nameOf, isOpen),
    facts.more && wordMore(facts.more, trialsOf(plan, choice)),
    unfit.length > 0 && `Left out for failing a required criterion: ${listed(unfit.map(nameOf), 4)}.`,
    choice.fails !== undefined && `But first mend it: it fails the required criterion "${choice.fails}".`,
    entrants.some(({ scores }) => scores.partial) && 'The scores are partial.',
  )
  return { ...facts, reason }
}

/** The best of today's cells can still be worse than it was, and must not read as ready to ship. */
export function heedingBaseline(advice: Recommendation, regressions: readonly Regression[]): Recommendation {
  const own = regressions.find(({ prompt, model }) => prompt === advice.prompt && model === advice.model)
  const hasFallen = own?.status === 'failed' && ['drop', 'collapse', 'drift'].includes(own.kind)
  return hasFallen
    ? { ...advice, reason: `${advice.reason} But first mend it: it is worse than its baseline.` }
    : advice
}

/** The cheaper cell that risks least. */
function cheaperThan(choice: Entrant, standings: Standings): Entrant | undefined {
  const burden = burdenOf(standings.ranked)
  if (!burden) return undefined
  const saves = (one: Entrant, share: number): boolean => burden.of(one) < (1 - share) * burden.of(choice)
  const cheaper = standings.ranked.filter((one) => saves(one, LEAST_SAVING))
  const open = cheaper.filter((one) => !standings.isBehind(one))
  const [worthNaming = []] = [open.filter((one) => saves(one, REAL_SAVING)), open, cheaper].filter(
    (some) => some.length > 0,
  )
  return worthNaming.sort((a, b) => standings.bound(a).most - standings.bound(b).most)[0]
}

function trialsOf({ models }: EvalPlan, { model, stage, isWhole }: Entrant): number {
  const planned = models.find(({ name }) => name === model)!.trials
  return stage && !isWhole ? Math.min(stage.trials, planned) : planned
}

function whatWouldSettle(plan: EvalPlan, doubted: Entrant, standings: Standings): Recommendation['more'] {
  const rival = standings.bound(doubted).rival!
  const { gap, stage } = standings.lead(rival, doubted)
  if (!gap) return { cases: null, trials: null }
  const noise = noiseOf(scoresAt(rival.sample.scores, stage), scoresAt(doubted.sample.scores, stage))
  const margin = marginOf(plan)
  return { cases: casesToSettle(gap, margin), trials: trialsToSettle(gap, noise, trialsOf(plan, doubted), margin) }
}

type Facts = Omit<Recommendation, 'reason'>

function wordChoice({ kind, score, bound }: Facts, name: string, isAlone: boolean): string {
  const scores = `scores ${formatShort(score)}`
  if (kind === 'winner') return `Use ${name}: it ${scores}, and clearly beats every rival.`
  if (isAlone) return `Use ${name}: it ${scores}.`
  if (kind === 'within-margin')
    return `Use ${name}: it ${scores}, and is at most ${formatBound(bound)} behind the best.`
  return `Use ${name} for now: it leads with ${formatShort(score)}, but could be up to ${formatBound(bound)} behind the best.`
}

function wordCost({ costPer1000Usd, tokensPerReply }: Facts, isSimulated: boolean): string | false {
  const price = costPer1000Usd
    ? `${formatCost(costPer1000Usd)} per 1,000 replies`
    : tokensPerReply !== null && `About ${counted(Math.round(tokensPerReply), 'token')} a reply`
  return price && `${markSimulated(price, isSimulated)}.`
}

function wordRunnerUp(
  runnerUp: Entrant,
  choice: Entrant,
  standings: Standings,
  nameOf: (entrant: Entrant) => string,
  isOpen: boolean,
): string {
  const burden = burdenOf(standings.ranked)
  if (standings.isBetter(choice, runnerUp))
    return wordPair(pairOf([runnerUp, choice], standings, nameOf), [runnerUp, choice], burden)
  const most = formatBound(standings.bound(runnerUp).most)
  const risk = isOpen ? `could be up to ${most} behind` : `is clearly behind, by up to ${most}`
  return `${nameOf(runnerUp)} is ${wordPrice(runnerUp, choice, burden)}, but ${risk}.`
}

function wordMore({ cases, trials }: NonNullable<Facts['more']>, trialsSoFar: number): string | false {
  if (cases === null) return false
  const lead = `${cases === FEWEST_CASES ? 'At least' : 'About'} ${formatCount(cases)} cases in all would settle it`
  if (trials !== null) return `${lead}, and so would ${trials} trials a case.`
  return trialsSoFar > 1 ? `${lead}; more trials would not.` : `${lead}.`
}
