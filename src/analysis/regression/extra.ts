import type { BaselineCell } from '../../core/baseline.js'
import type { TrialId, TrialRecord } from '../../core/records.js'
import { type CellId, isSameCell } from '../../core/round.js'
import { type EvalData, trialKey } from '../../core/run-data.js'
import type { Matrix } from '../../stats/matrix.js'
import { scoreEval } from '../cells/scores.js'
import { type Match, matchBaseline, type MatchedCase } from './match.js'
import { rounded } from './snapshot.js'

/** A cell as a whole, or one case of it, that may have become worse. */
export interface Suspect {
  match: Match
  /** Missing for the cell as a whole. */
  case?: string
  rows: MatchedCase[]
}

/** Fresh trials are numbered far from the planned ones, so that they share no seed, and each kind of suspect has its own. */
export function firstFreshTrial(suspect: Suspect): number {
  return suspect.case === undefined ? 1_000_000 : 2_000_000
}

/** What the trials of the baseline's side call their prompt. */
export function oldPromptName({ prompt, template }: BaselineCell): string {
  return `${template ?? prompt} (baseline)`
}

/** The gate's extra trials of one case, in order from `from`, for as far as they go. */
export function extraTrials(
  data: EvalData,
  match: Match,
  side: 'old' | 'new',
  caseId: string,
  from: number,
): TrialRecord[] {
  if (data.extra.size === 0) return []
  const id = {
    prompt: side === 'old' ? oldPromptName(match.stored) : match.cell.prompt,
    model: match.cell.model,
    case: caseId,
  }
  const records: TrialRecord[] = []
  for (let record; (record = data.extra.get(trialKey({ ...id, trial: from + records.length })));) records.push(record)
  return records
}

/** The new side's trials of a case that follow the cell's own. */
export function furtherTrials(data: EvalData, match: Match, row: MatchedCase): TrialRecord[] {
  return extraTrials(data, match, 'new', row.id, ownTrialCount(row))
}

export function ownTrialCount({ after }: MatchedCase): number {
  return after.replies.split(' ').length
}

/** Under the baseline's weights, and rounded as its scores are. */
export function totalOf({ weights }: Match, { criteria }: MatchedCase, record: TrialRecord): number | null {
  if (record.state !== 'graded') return null
  let [total, weight] = [0, 0]
  for (const name of criteria) {
    const result = record.criteria.find((one) => one.name === name)
    if (result?.state !== 'scored') return null
    total += weights.get(name)! * rounded(result.score)
    weight += weights.get(name)!
  }
  return weight > 0 ? total / weight : null
}

function whyUnscored(record: TrialRecord): string | undefined {
  return record.state === 'error' ? record.reason : record.criteria.find((one) => one.state === 'error')?.reason
}

export function totalsOf({ match, rows }: Suspect, records: TrialRecord[][]): Matrix {
  return records.map((own, place) => own.map((record) => totalOf(match, rows[place]!, record)))
}

export function whyMostlyUnscored(records: TrialRecord[][]): string | undefined {
  const reasons = records.flat().map(whyUnscored)
  const found = reasons.filter((reason) => reason !== undefined)
  return 2 * found.length >= reasons.length ? found[0] : undefined
}

/** The trials in which the gate asked the baseline's side about a case. The journal has their replies. */
export function oldSideTrials(data: EvalData, cell: CellId, caseId: string): TrialId[] {
  const match =
    data.baseline &&
    matchBaseline(scoreEval(data), data.baseline.baseline).matches.find((one) => isSameCell(one.cell, cell))
  const prompt = match && oldPromptName(match.stored)
  return [...data.extra.values()]
    .filter((record) => record.prompt === prompt && record.model === cell.model && record.case === caseId)
    .sort((a, b) => a.trial - b.trial)
}
