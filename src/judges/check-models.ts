import type { Declarations } from '../authoring/declarations.js'
import type { Settings } from '../plugin/protocol.js'
import { allJudgesLackModels } from './judge.js'

export const NO_JUDGE_MODEL =
  'The judge has no model. Give it `model`, or set PROMPTBENCH_JUDGE_MODEL or the plugin option `judgeModel`.'

/**
 * The criteria that are bound to ask a judge with no model, found before any reply is bought. Which judge a block asks
 * shows only when it runs, so beside a judge that has a model, or behind a helper, the fault waits for its first use.
 */
export function criteriaWithoutJudgeModel({ criteria }: Declarations, { options, overrides }: Settings): string[] {
  if (options.noJudge || (overrides.judgeModel ?? options.judgeModel) !== undefined || !allJudgesLackModels()) return []
  return criteria.filter(({ block }) => asksEarlierJudge(String(block))).map(({ name }) => name)
}

/** A judge that the block makes itself is not among those declared so far. */
function asksEarlierJudge(source: string): boolean {
  return /\.toPassJudge\(\s*[\w$.]+\s*[,)]/.test(source) && !/\b(criteria|model)\b/.test(source)
}
