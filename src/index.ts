// Imported for their effect on types: this form is the one that survives into the declaration file.
import './authoring/gate-matchers.js'
import './graders/matcher-types.js'
import './judges/matcher.js'
import { hardenSoftAssertions } from './authoring/expect.js'
import { installGateMatchers } from './authoring/gate-matchers.js'
import { refuseVacuousAssertions } from './authoring/vacuous.js'
import { installGraders } from './graders/matchers.js'
import { installJudgeMatcher } from './judges/matcher.js'

installGraders()
installJudgeMatcher()
installGateMatchers()
hardenSoftAssertions()
refuseVacuousAssertions()

export type { AbRuns } from './ab/audit-trail.js'
export type { Ask, AskOptions, RunContext } from './application/run.js'
export { tool, type Tool } from './application/tools.js'
export type { EvalConfig, TestCase } from './authoring/config.js'
export { gate, type GateContext, trial, type TrialContext, type TrialOptions } from './authoring/declarations.js'
export { describePrompt } from './authoring/describe-prompt.js'
export { expect } from './authoring/expect.js'
export type { PromptResults } from './authoring/prompt-results.js'
export type { Reply } from './authoring/reply.js'
export type { Grade } from './graders/grade.js'
export { defineGrader } from './graders/matchers.js'
export { dataset, file, folder } from './inputs/sources.js'
export { type Judge, judge, type JudgeCriterion, type JudgeOptions } from './judges/judge.js'
export { pairwise, type PairwiseOptions } from './judges/pairwise.js'
export { aiSdk } from './providers/ai-sdk.js'
export { command } from './providers/command.js'
export { provider, type ProviderReply, type ProviderRequest } from './providers/custom.js'
export { fake, type FakeRequest } from './providers/fake.js'
export type { Model } from './providers/model.js'
export { openai } from './providers/openai.js'
export type { Message, Outcome, ToolCall, Usage } from './providers/provider.js'
export { replay } from './providers/replay.js'
