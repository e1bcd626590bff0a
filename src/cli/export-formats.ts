import { csvLine } from '../store/csv.js'
import type { RunData } from '../core/run-data.js'
import type { TrialRow } from './export-rows.js'

const FIELDS = [
  'run',
  'eval',
  'prompt',
  'model',
  'case',
  'trial',
  'category',
  'tags',
  'input',
  'expected',
  'state',
  'score',
  'error',
  'text',
  'toolCalls',
  'outcome',
  'latencyMs',
  'costUsd',
  'cached',
  'simulated',
] as const

const TOKENS = ['inputTokens', 'cachedTokens', 'outputTokens', 'reasoningTokens', 'totalTokens'] as const

export function* jsonLines(rows: Iterable<TrialRow>): Generator<string> {
  for (const row of rows) yield `${JSON.stringify(row)}\n`
}

/** Two columns for each criterion of any eval. Their prefixes keep a criterion named `text` apart from the reply. */
export function* csvLines(run: RunData, rows: Iterable<TrialRow>): Generator<string> {
  const names = [...new Set([...run.evals.values()].flatMap(({ plan }) => plan.criteria.map(({ name }) => name)))]
  yield csvLine([...FIELDS, ...TOKENS, ...names.flatMap((name) => [`score:${name}`, `reason:${name}`])])
  for (const row of rows) {
    const results = names.flatMap((name) => {
      const result = row.criteria.find((one) => one.name === name)
      return [
        result?.state === 'scored' ? result.score : null,
        result && 'reason' in result ? result.reason : result?.state,
      ]
    })
    yield csvLine([
      ...FIELDS.map((field) => cellOf(row[field])),
      ...TOKENS.map((part) => row.usage?.[part]),
      ...results,
    ])
  }
}

function cellOf(value: unknown): string | number | null {
  return value === null || typeof value === 'string' || typeof value === 'number' ? value : JSON.stringify(value)
}
