import type { TrialScore } from '../../src/analysis/cells/scores.js'
import type { Evidence } from '../../src/store/evidence.js'
import type { PlannedCase } from '../../src/core/plan.js'
import type { PairRecord, TrialId } from '../../src/core/records.js'
import type { EvalView, ShownTrial } from './data.js'
import type { Texts } from './texts.js'
import { transcriptOf, turnsOf } from './transcript.js'

/** A trial that ran, with the places in the page where its texts would go. */
export interface Slot {
  id: TrialId
  score: TrialScore
  shown: ShownTrial
  view: EvalView
  testCase: PlannedCase
  row: number
  isRegressed: boolean
  pairs: PairRecord[] | undefined
}

/** Puts a trial's reply and reasons in the page, with its case and rendered prompt if they are not there yet. */
export function fillSlot(
  { id, score, shown, view, testCase, row, pairs }: Slot,
  evidence: Evidence,
  texts: Texts,
): void {
  const { input, expected } = testCase
  const shownCase = (view.cases[row] ??= {
    input: texts.add(outline(input)),
    expected: expected === undefined ? undefined : texts.add(outline(expected)),
    rendered: view.summary.prompts.map(() => null),
  })
  const column = view.summary.prompts.indexOf(id.prompt)
  shownCase.rendered[column] ??= evidence.rendered(id).flatMap((message) => turnsOf(message, texts))

  const said = evidence.trial(id)
  const { reply, error, criteria } = score
  shown.detail = {
    text: reply && said.text !== undefined ? texts.add(said.text) : undefined,
    error: error === null ? undefined : texts.add(error),
    results: criteria.filter((result) => result !== undefined).map((result) => texts.addResult(result)),
    tokens: reply?.usage?.totalTokens,
    latencyMs: rounded(reply?.latencyMs),
    costUsd: rounded(reply?.costUsd),
    cached: reply?.cached || undefined,
    transcript: transcriptOf(reply ? said : { ...said, text: undefined }, () => evidence.rendered(id), texts),
    duels: pairs?.map((pair) => ({
      title: texts.add(describePair(pair)),
      reasons: pair.reasons.map((reason) => texts.add(reason)),
    })),
  }
}

/** A field a line and an item a line, with strings as they are, which is shorter and plainer than indented JSON. */
function outline(value: unknown): string {
  const inline = (one: unknown): string => (typeof one === 'string' ? one : JSON.stringify(one))
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return inline(value)
  const lines = Object.entries(value).map(([name, field]: [string, unknown]) =>
    Array.isArray(field) && field.length > 0
      ? [`${name}:`, ...field.map((item) => `  - ${inline(item)}`)].join('\n')
      : `${name}: ${inline(field)}`,
  )
  return lines.join('\n')
}

function describePair(pair: PairRecord): string {
  const choice = (side: PairRecord['inOrder']): string =>
    side === null ? 'no verdict' : side === 'tie' ? 'a tie' : pair[side]
  const judge = `${pair.judge}${pair.judgeModel.simulated ? ' (simulated)' : ''}`
  return `Judge ${judge}, ${pair.a} or ${pair.b}? First ${choice(pair.inOrder)}; in the other order, ${choice(pair.swapped)}`
}

function rounded(value: number | null | undefined): number | undefined {
  return value == null ? undefined : Number(value.toPrecision(5))
}
