import { UserError } from '../../core/errors.js'
import type { PlannedPair } from '../../core/plan.js'
import { isText, misuse } from '../../graders/misuse.js'
import { type Judge, type JudgeOptions, makeJudge } from './judge.js'

/** With neither `against` nor `pairs`, every two prompts are compared. */
export interface PairwiseOptions<Name extends string = string> extends Omit<JudgeOptions, 'threshold'> {
  /** Compares each other prompt with this one. */
  against?: Name
  /** Compares only these. */
  pairs?: readonly (readonly [Name, Name])[]
}

export interface DeclaredPairwise extends Pick<PairwiseOptions, 'against' | 'pairs'> {
  name: string
  judge: Judge
}

export function makePairwise(name: string, options: PairwiseOptions): DeclaredPairwise {
  if (!isText(name)) throw misuse('pairwise', 'a name, then options', name)
  const caller = `pairwise("${name}")`
  const judge = makeJudge(caller, options, {
    against: [isText, "a prompt's name"],
    pairs: [isPairList, 'a list of two different prompts each, such as [["a", "b"]]'],
  })
  if (judge.method)
    throw new UserError(`${caller} compares two replies, and judge.${judge.method} scores one. Use it in a trial.`)
  const { against, pairs } = options
  if (against !== undefined && pairs) throw new UserError(`${caller} takes \`against\` or \`pairs\`, not both.`)
  return { name, judge, against, pairs }
}

/** Why the judge cannot compare these prompts. */
export function whyUnpaired({ name, against, pairs = [] }: DeclaredPairwise, prompts: string[]): string | undefined {
  const unknown = [against ?? [], ...pairs].flat().find((prompt) => !prompts.includes(prompt))
  if (unknown !== undefined)
    return `the pairwise judge "${name}" names "${unknown}", but the eval's prompts are ${prompts.join(', ')}.`
  return prompts.length < 2 ? `the pairwise judge "${name}" needs two prompts, but the eval has one.` : undefined
}

/** Each pair once, and only if a filter left both its prompts. */
export function planPairs({ name, against, pairs }: DeclaredPairwise, prompts: string[]): PlannedPair[] {
  const wanted =
    pairs ?? (against === undefined ? prompts : [against]).flatMap((a) => prompts.map((b) => [a, b] as const))
  const planned = new Map<string, PlannedPair>()
  for (const [a, b] of wanted) {
    if (a !== b && prompts.includes(a) && prompts.includes(b) && !planned.has(`${b}\0${a}`))
      planned.set(`${a}\0${b}`, { judge: name, a, b })
  }
  return [...planned.values()]
}

function isPairList(value: unknown): boolean {
  const isPair = (pair: unknown): boolean =>
    Array.isArray(pair) && pair.length === 2 && pair.every(isText) && pair[0] !== pair[1]
  return Array.isArray(value) && value.length > 0 && value.every(isPair)
}
