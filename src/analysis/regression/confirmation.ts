import { sumOf } from '../../core/collections.js'
import type { EvalPlan } from '../../core/plan.js'
import { type Batch, type CellId, isSameCell } from '../../core/round.js'
import type { EvalData } from '../../core/run-data.js'
import type { PairedCase } from '../../stats/matrix.js'
import { mean } from '../../stats/moments.js'
import { oldPromptName, type Suspect } from './extra.js'
import { type Climb, type Terms, walkLadder } from './ladder.js'
import type { Match } from './match.js'
import { whyUncompared } from './obstacles.js'
import { FALSE_ALARMS } from './tests.js'

/** How a changed cell was looked into, beyond its own trials. */
export interface Confirmation {
  /**
   * `screen`: nothing needed the old side. `confirm`: both sides were asked again. `extend`: only the new side could be.
   * `at-hand`: no more trials could be had, so the ones there were decided.
   */
  method: Climb['method'] | 'at-hand'
  /** Why it is `at-hand`. */
  why: string | null
  /** Asked for by the gate. They are in no score. */
  extraTrials: number
  /** Of their replies, at list price. `null` when a price is unknown. */
  extraCostUsd: number | null
  /** The fresh trials that blocked the cell, or else those of the cell as a whole. `case` is set if they are of one. */
  fresh: { case: string | null; trials: number; before: number; after: number } | null
  /** What looked worse, and was neither cleared nor proven. */
  suspects: { cell: boolean; cases: string[] }
}

export interface Inquiry extends Confirmation {
  blocked?: Suspect
  /** Something else in the eval blocked first, which ended the buying. */
  isLeftOff?: boolean
}

/** The cells that the gate can look into with more trials. */
export function confirmable(plan: EvalPlan, matches: readonly Match[]): Match[] {
  return matches.filter((match) => isSuspect(plan, match) && whyNoMore(plan, match) === undefined)
}

/** What came of the gate's trials, for each changed cell. */
export function inquire(data: EvalData, matches: readonly Match[], whyOff: string | undefined): Map<Match, Inquiry> {
  const { plan } = data
  const batches = data.extraRounds.flatMap((round) => round.batches)
  const batchesOf = ({ cell }: Match): Batch[] => batches.filter((batch) => isSameCell(batch, cell))
  const terms: Terms = {
    level: data.baseline?.level ?? FALSE_ALARMS,
    isAskable: (match) => batchesOf(match).some(({ stage }) => stage === 'confirm'),
  }
  const walked = walkLadder(data, confirmable(plan, matches), terms)
  const inquiries = matches
    .filter((match) => isSuspect(plan, match))
    .map((match): [Match, Inquiry] => {
      const ownWhy = whyNoMore(plan, match)
      const ladder = ownWhy === undefined ? walked : walkLadder(data, [match], terms)
      const climbs = ladder.climbs.filter(({ suspect }) => suspect.match === match)
      const blocked = climbs.find(({ end }) => end === 'blocked')
      const isOpen = climbs.some(({ end }) => end === 'open')
      const why =
        ownWhy ?? whyOff ?? (isOpen ? (ladder.obstacle ?? 'the run stopped before the gate had its trials') : null)
      const left = climbs.filter(({ end }) => end === 'open' || end === 'unconfirmed').map(({ suspect }) => suspect)
      const shown = blocked ?? climbs.find(({ suspect, fresh }) => suspect.case === undefined && fresh)
      const method = shown?.method ?? climbs.find((climb) => climb.method !== 'screen')?.method ?? 'screen'
      return [
        match,
        {
          method: why === null ? method : 'at-hand',
          why,
          ...countExtra(data, match),
          fresh: shown?.fresh ? freshOf(shown.suspect, shown.fresh) : null,
          suspects: { cell: left.some((one) => one.case === undefined), cases: left.flatMap((one) => one.case ?? []) },
          isLeftOff: !blocked && ladder.climbs.some(({ end }) => end === 'blocked'),
          blocked: why === null ? blocked?.suspect : undefined,
        },
      ]
    })
  return new Map(inquiries)
}

/** A cell whose own replies got other scores has failed already. */
function isSuspect(plan: EvalPlan, match: Match): boolean {
  return (
    match.requestsChanged && match.regraded.every(({ byChance }) => byChance) && whyUncompared(plan, match) === null
  )
}

export function isRecording({ models }: EvalPlan, cell: CellId): boolean {
  return models.some(({ name, endpoint }) => name === cell.model && endpoint === 'replay')
}

function whyNoMore(plan: EvalPlan, { cell, weights }: Match): string | undefined {
  if (isRecording(plan, cell)) return 'a recording has no more replies'
  const manual = plan.criteria.find(({ name, manual }) => manual && weights.has(name))
  return manual && `new replies would have no labels for "${manual.name}"`
}

function countExtra({ extra }: EvalData, { cell, stored }: Match): Pick<Confirmation, 'extraTrials' | 'extraCostUsd'> {
  const names = [cell.prompt, oldPromptName(stored)]
  const own = [...extra.values()].filter(({ prompt, model }) => model === cell.model && names.includes(prompt))
  const costs = own.flatMap((record) => (record.state === 'graded' ? record.reply.costUsd : []))
  return { extraTrials: own.length, extraCostUsd: costs.includes(null) ? null : sumOf(costs, (cost) => cost ?? 0) }
}

function freshOf(suspect: Suspect, pairs: PairedCase[]): Confirmation['fresh'] {
  const meanOf = (side: 'a' | 'b'): number => mean(pairs.map((pair) => mean(pair[side])))
  return {
    case: suspect.case ?? null,
    trials: sumOf(pairs, ({ b }) => b.length),
    before: meanOf('a'),
    after: meanOf('b'),
  }
}
