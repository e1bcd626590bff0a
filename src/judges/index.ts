// Imported for its effect on types: this form is the one that survives into the declaration file.
import './matcher.js'
import { installJudgeMatcher } from './matcher.js'

installJudgeMatcher()

export { type Judge, judge, type JudgeCriterion, type JudgeOptions } from './judge.js'
export { pairwise, type PairwiseOptions } from './pairwise.js'
