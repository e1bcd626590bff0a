import type { Variant } from '../application/variants.js'
import { hash } from '../hash.js'
import type { Case } from '../inputs/cases.js'
import { addWarning, type InputContext } from '../inputs/context.js'
import type { ModelRequest } from '../providers/provider.js'
import type { TrialId } from '../store/records.js'
import type { BoundModel } from './models.js'

/** What one prompt asks for one case. */
export interface Rendering {
  request: ModelRequest
  hash: string
  /** How many earlier cases render alike in this prompt. Each has samples of its own. */
  occurrence: number
}

/** Renders every case, filtered out or not, so that a fault shows at once and a filter changes no cache key. */
export function renderAll(
  prompts: Variant[],
  cases: Case[],
  extras: Omit<ModelRequest, 'messages'>,
  context: InputContext,
): Map<Variant, Map<Case, Rendering>> {
  const twins = new Map<string, Variant>()
  const ordered = inOrderOfId(cases)
  return new Map(
    prompts.map((prompt) => {
      const renderings = new Map<Case, Rendering>()
      const seen = new Map<string, number>()
      for (const testCase of cases) {
        const messages = prompt.render(testCase)
        if (!messages) continue
        const request = prompt.run ? { messages } : { messages, ...extras }
        renderings.set(testCase, { request, hash: hash(request), occurrence: 0 })
      }
      for (const testCase of ordered) {
        const rendering = renderings.get(testCase)
        if (!rendering) continue
        rendering.occurrence = seen.get(rendering.hash) ?? 0
        seen.set(rendering.hash, rendering.occurrence + 1)
      }
      // What a function asks cannot be told from what it is given.
      if (prompt.run) return [prompt, renderings]
      const whole = hash([...renderings.values()].map((rendering) => rendering.hash))
      const twin = twins.get(whole)
      if (!twin) twins.set(whole, prompt)
      else
        addWarning(
          context,
          prompt.file,
          `the prompts "${twin.name}" and "${prompt.name}" render alike, so they share their replies.`,
        )
      return [prompt, renderings]
    }),
  )
}

/** Tells cases apart by what code is given of them, so that a new id or `expected` changes no cache key. */
export function caseKeys(cases: Case[]): Map<Case, string> {
  const seen = new Map<string, number>()
  return new Map(
    inOrderOfId(cases).map((testCase) => {
      const content = hash([testCase.input, testCase.history])
      const occurrence = seen.get(content) ?? 0
      seen.set(content, occurrence + 1)
      return [testCase, `${content}:${occurrence}`]
    }),
  )
}

/** So that moving a row changes nothing. */
function inOrderOfId(cases: Case[]): Case[] {
  return cases.toSorted((a, b) => (a.id < b.id ? -1 : 1))
}

/** Tells the samples of one request apart: the trial, the case's occurrence, and repeats within the trial. */
export type SampleIndex = [trial: number, occurrence: number, repeat: number]

/** Stored caches and journals are found by this, so it must never change. */
export function sampleKey(model: BoundModel, requestHash: string, index: SampleIndex, trial: TrialId): string {
  // What cannot be cached is not shared between trials either: a function may read the case or the prompt's name.
  const owner = model.spec.cacheable
    ? ''
    : JSON.stringify([trial.eval, trial.prompt, trial.model, trial.case, trial.trial])
  return hash(`${model.identity}:${requestHash}:${index.join(':')}:${owner}`)
}

/** One number for a server's seed. The primes keep the three parts from meeting in any real run. */
export function sampleNumber([trial, occurrence, repeat]: SampleIndex): number {
  return (trial + occurrence * 10_007 + repeat * 100_000_007) % 2 ** 30
}
