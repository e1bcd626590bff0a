import type { Call, CallResult } from '../core/call.js'
import { readRecordAt } from './journal.js'
import { type Place } from '../core/lines.js'
import { readRun } from './read-run.js'
import type { Answer, ReplyRecord } from '../core/records.js'
import { type RunData, trialKey } from '../core/run-data.js'

/** The replies in some runs' journals, by key. Only their places are held in memory. */
export class StoredReplies {
  readonly runs: RunData[]
  private readonly places = new Map<string, Place>()
  /** In a resumed run, how each trial came by each key. */
  private readonly sources = new Map<string, ReplyRecord['source']>()

  constructor(dirs: readonly string[], isResumed: boolean) {
    this.runs = dirs.map((dir) =>
      readRun(dir, (record, place) => {
        if (record.type === 'discard') this.places.delete(record.key)
        if (record.type !== 'reply') return
        this.places.set(record.key, place)
        if (isResumed) this.sources.set(useOf(record.key, record), record.source)
      }),
    )
  }

  /** `isInThisRun` says that the journal being written already has this reply for this trial. */
  find(call: Call): { answer: Answer; source: ReplyRecord['source']; isInThisRun: boolean } | undefined {
    const place = this.places.get(call.key)
    const record = place && readRecordAt(place)
    if (record?.type !== 'reply') return undefined
    const { text, outcome, usage, toolCalls, returnedModel, warnings, http, latencyMs, costUsd, billedUsd } = record
    const source = this.sources.get(useOf(call.key, call.trial))
    return {
      answer: { text, outcome, usage, toolCalls, returnedModel, warnings, http, latencyMs, costUsd, billedUsd },
      source: source ?? 'journal',
      isInThisRun: source !== undefined,
    }
  }

  /** A trial that erred then errs now, and one that never ran has still not run. */
  whyMissing({ trial, role }: Call): CallResult {
    const record = this.runs.map((run) => run.evals.get(trial.eval)?.trials.get(trialKey(trial))).find(Boolean)
    if (!record) return { state: 'not-run' }
    const reason = record.state === 'error' ? record.reason : `The stored run has no reply to this ${role} request.`
    return { state: 'error', reason }
  }
}

function useOf(key: string, trial: Call['trial']): string {
  return `${key}${trial.eval}\0${trialKey(trial)}`
}
