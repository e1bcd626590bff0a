import { expect } from 'vitest'
import { whyUndecided } from '../../analysis/gates/gates.js'
import type { Decision } from '../../core/records.js'
import type { EvalData } from '../../core/run-data.js'
import type { DeclaredGate } from '../declarations.js'
import type { OpenEval } from '../open-eval.js'
import { failureAt } from '../suite/failures.js'
import { findings } from './matchers.js'
import { type PromptResults, promptResults } from './prompt-results.js'
import { ScoreReader } from './score-reader.js'

class Undecided extends Error {}

/** Runs a gate on one model, as the body of its test, and journals what came of it. Gives the reason if it is undecided. */
export async function runGate(
  { link }: Pick<OpenEval, 'link' | 'settings'>,
  gate: DeclaredGate,
  model: string,
  data: EvalData,
  softFailures: () => string[],
): Promise<string | undefined> {
  const record = (status: Decision, reason: string): void =>
    link.record({ type: 'gate', eval: data.plan.name, name: gate.name, model, status, reason })
  findings.length = 0
  const assertionsBefore = expect.getState().assertionCalls
  let undecided: string | undefined
  const reader = new ScoreReader()
  const check = (): unknown =>
    gate.check(resultsByName(data, model, reader), {
      model,
      cell: (prompt, other = model) => cellOf(data, prompt, other, reader),
    })
  try {
    await check()
    if (findings.length === 0 && expect.getState().assertionCalls === assertionsBefore) {
      throw failureAt(gate.site, 'The gate asserted nothing. Check a result with `expect`.')
    }
    undecided = findings.find(({ status }) => status === 'undecided')?.reason
    const found = findings.length
    undecided ??= await reader.whyUnsure(check)
    findings.length = found
  } catch (error) {
    if (!(error instanceof Undecided)) {
      record('failed', error instanceof Error ? error.message : String(error))
      throw error
    }
    undecided = error.message
  }
  // Failures of `expect.soft` are on the test already.
  const soft = softFailures()
  if (soft.length > 0) {
    record('failed', soft.join(' '))
    return undefined
  }
  record(
    undecided === undefined ? 'passed' : 'undecided',
    undecided ?? (findings.map(({ reason }) => reason).join(' ') || 'Its assertions hold.'),
  )
  return undecided
}

/** Incomplete data are refused before the gate's own code can draw a conclusion from them. */
function cellOf(data: EvalData, prompt: string, model: string, reader: ScoreReader): PromptResults {
  const isAbsent = data.plan.modelsReplaced && !data.plan.models.some(({ name }) => name === model)
  const why = isAbsent ? `PROMPTBENCH_MODELS left out ${model}.` : whyUndecided(data, model)
  if (why !== null) throw new Undecided(why)
  return promptResults({ data, prompt, model }, reader)
}

function resultsByName(data: EvalData, model: string, reader: ScoreReader): Record<string, PromptResults> {
  const why = whyUndecided(data, model)
  if (why !== null) throw new Undecided(why)
  const names = Object.fromEntries(data.plan.prompts.map(({ name }) => [name, undefined as unknown as PromptResults]))
  return new Proxy(names, {
    get: (_target, name) =>
      typeof name === 'string' ? promptResults({ data, prompt: name, model }, reader) : undefined,
  })
}
