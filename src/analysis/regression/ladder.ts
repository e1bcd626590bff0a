import { groupBy } from '../../core/collections.js'
import type { TrialRecord } from '../../core/records.js'
import type { Batch } from '../../core/round.js'
import type { EvalData } from '../../core/run-data.js'
import { type Matrix, pairCases, type PairedCase } from '../../stats/matrix.js'
import { meanDropP } from '../../stats/regression.js'
import { shuffleCases } from '../../stats/shuffle.js'
import {
  extraTrials,
  firstFreshTrial,
  furtherTrials,
  ownTrialCount,
  type Suspect,
  totalsOf,
  whyMostlyUnscored,
} from './extra.js'
import { type Match, type MatchedCase, type Sides, totals } from './match.js'
import { CONFIRM, EARLY_SCREEN, EXTEND, isCleared, SCREEN, zOf } from './rungs.js'

/*
 * The gate screens every changed cell, and each case in it, against the stored scores. What still looks worse is then
 * confirmed, one suspect at a time, on fresh trials of both sides. The strategy and the analysis both walk this ladder:
 * the one to learn which trials it lacks, and the other to learn where it ended.
 */

/** Where one suspect's climb ended. `fresh` are the trials that it was confirmed on. */
export interface Climb {
  suspect: Suspect
  method: 'screen' | 'confirm' | 'extend'
  end: 'cleared' | 'blocked' | 'unconfirmed' | 'open'
  z: number
  fresh?: PairedCase[]
}

export interface Ladder {
  /** Of the suspects that the cell's own trials did not clear. */
  climbs: Climb[]
  /** What the open ones need next. */
  needs: Batch[]
  /** Why that cannot be had. */
  obstacle?: string
}

export interface Terms {
  level: number
  isAskable(match: Match): boolean
}

export function walkLadder(data: EvalData, changed: readonly Match[], terms: Terms): Ladder {
  const walk = new Walk(data, terms)
  const screened = changed.flatMap((match) => {
    const cases = match.cases.map((row): Suspect => ({ match, case: row.id, rows: [row] }))
    const suspects = [{ match, rows: match.cases }, ...(data.plan.onCollapse === 'block' ? cases : [])]
    return suspects.flatMap((suspect) => walk.screen(suspect) ?? [])
  })
  const ladder = (climbs: Climb[]): Ladder => ({ climbs, needs: walk.needs(), obstacle: walk.obstacle })
  if (walk.isWaiting) return ladder(screened)

  // The likeliest suspect is confirmed first, since the first block ends the buying.
  const left = screened.filter(({ end }) => end === 'open').sort((a, b) => b.z - a.z)
  const climbs = screened.filter(({ end }) => end !== 'open')
  for (const climb of left) {
    const isOver = climbs.some(({ end }) => end === 'blocked')
    if (isOver || walk.isWaiting) climbs.push({ ...climb, end: isOver ? 'unconfirmed' : 'open' })
    else climbs.push(walk.confirm(climb.suspect, left.length) ?? walk.extend(climb.suspect, changed.length))
  }
  return ladder(climbs)
}

class Walk {
  obstacle: string | undefined
  private readonly fresh: Batch[] = []
  /** The further trials that each case lacks, which several suspects may share. */
  private readonly further = new Map<MatchedCase, Omit<Batch, 'cases'>>()

  constructor(
    private readonly data: EvalData,
    private readonly terms: Terms,
  ) {}

  get isWaiting(): boolean {
    return this.obstacle !== undefined || this.fresh.length + this.further.size > 0
  }

  needs(): Batch[] {
    if (this.obstacle !== undefined) return []
    const alike = groupBy(this.further, ([, batch]) => JSON.stringify(batch))
    return [
      ...this.fresh,
      ...[...alike.values()].map((rows) => ({ ...rows[0]![1], cases: rows.map(([{ id }]) => id) })),
    ]
  }

  /** Gives nothing for a suspect that the first rung clears, as most are. */
  screen(suspect: Suspect): Climb | undefined {
    const rungs = this.data.plan.stopEarly ? EARLY_SCREEN : SCREEN
    let z = 0
    for (const [place, [trials, bar]] of rungs.entries()) {
      const pairs = this.againstStored(suspect, trials, 'screen')
      if (!pairs) break
      z = zOf(pairs)
      if (isCleared(suspect, pairs, bar))
        return place === 0 ? undefined : { suspect, method: 'screen', end: 'cleared', z }
    }
    return { suspect, method: 'screen', end: 'open', z }
  }

  /** Gives nothing if the old side cannot be asked. */
  confirm(suspect: Suspect, suspects: number): Climb | undefined {
    const { match, rows } = suspect
    if (!this.terms.isAskable(match)) return undefined
    const first = firstFreshTrial(suspect)
    const [old, own] = (['old', 'new'] as const).map((side) =>
      rows.map((row) => extraTrials(this.data, match, side, row.id, first)),
    ) as [TrialRecord[][], TrialRecord[][]]
    const earlier = this.totalsUpTo(suspect, SCREEN.at(-1)![0])
    const climb: Climb = { suspect, method: 'confirm', end: 'unconfirmed', z: 0 }
    let from = 0
    for (const [trials, bar] of CONFIRM) {
      if ([...old, ...own].some((records) => records.length < trials)) {
        const { prompt, model } = match.cell
        this.fresh.push({
          stage: 'confirm',
          prompt,
          model,
          cases: rows.map(({ id }) => id),
          trials: [first + from, first + trials],
        })
        return { ...climb, end: 'open' }
      }
      const [before, after] = [old, own].map((side) => side.map((records) => records.slice(0, trials))) as [
        TrialRecord[][],
        TrialRecord[][],
      ]
      if (this.failsTooOften(after)) return { ...climb, end: 'open' }
      if (whyMostlyUnscored(before) !== undefined) return undefined
      const [a, b] = [totalsOf(suspect, before), totalsOf(suspect, after)]
      const all = pairCases(joined(earlier.before, a), joined(earlier.after, b))
      Object.assign(climb, { z: zOf(all), fresh: pairCases(a, b) })
      if (isCleared(suspect, all, bar)) return { ...climb, end: 'cleared' }
      // Only the fresh trials may block, since the others are why it is a suspect.
      if (this.dropP(climb.fresh!) <= this.terms.level / (CONFIRM.length * suspects))
        return { ...climb, end: 'blocked' }
      from = trials
    }
    return climb
  }

  extend(suspect: Suspect, changedCells: number): Climb {
    // The stored trials are tested again, so every cell and case counts, and not only the suspects.
    const tests = 2 * EXTEND.length * changedCells * (suspect.case === undefined ? 1 : suspect.match.cases.length)
    const climb: Climb = { suspect, method: 'extend', end: 'unconfirmed', z: 0 }
    for (const [trials, bar] of EXTEND) {
      const pairs = this.againstStored(suspect, trials, 'extend')
      if (!pairs) return { ...climb, end: 'open' }
      if (isCleared(suspect, pairs, bar)) return { ...climb, end: 'cleared' }
      if (this.dropP(pairs) <= this.terms.level / tests) return { ...climb, end: 'blocked' }
    }
    return climb
  }

  /** The stored trials beside the new side's first so many, or all its planned ones. Nothing while some are missing. */
  private againstStored(suspect: Suspect, trials: number, stage: 'screen' | 'extend'): PairedCase[] | undefined {
    const { match, rows } = suspect
    const further = this.furtherUpTo(suspect, trials)
    const lacking = rows.flatMap((row, place) => {
      const count = ownTrialCount(row) + further[place]!.length
      return count < trials ? { row, count } : []
    })
    for (const { row, count } of lacking) {
      const to = Math.max(trials, this.further.get(row)?.trials[1] ?? 0)
      this.further.set(row, { stage, prompt: match.cell.prompt, model: match.cell.model, trials: [count, to] })
    }
    if (lacking.length > 0 || this.failsTooOften(further)) return undefined
    const { before, after } = this.totalsUpTo(suspect, trials, further)
    return pairCases(before, after)
  }

  private furtherUpTo({ match, rows }: Suspect, trials: number): TrialRecord[][] {
    return rows.map((row) => {
      const wanted = trials - ownTrialCount(row)
      return wanted > 0 ? furtherTrials(this.data, match, row).slice(0, wanted) : []
    })
  }

  private totalsUpTo(suspect: Suspect, trials: number, further = this.furtherUpTo(suspect, trials)): Sides {
    const { before, after } = totals({ ...suspect.match, cases: suspect.rows }, null)
    return { before, after: joined(after, totalsOf(suspect, further)) }
  }

  private failsTooOften(records: TrialRecord[][]): boolean {
    const why = whyMostlyUnscored(records)
    if (why !== undefined) this.obstacle ??= `further trials erred (${why})`
    return why !== undefined
  }

  private dropP(pairs: PairedCase[]): number {
    return meanDropP(shuffleCases(pairs), this.data.plan.seed)
  }
}

function joined(first: Matrix, second: Matrix): Matrix {
  return first.map((row, place) => [...row, ...second[place]!])
}
