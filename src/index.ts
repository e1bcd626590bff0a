import './authoring/gate-matchers.js'
import './graders/matcher-types.js'
import { hardenSoftAssertions } from './authoring/expect.js'
import { installGateMatchers } from './authoring/gate-matchers.js'
import { refuseVacuousAssertions } from './authoring/vacuous.js'
import { installGraders } from './graders/matchers.js'

installGraders()
installGateMatchers()
hardenSoftAssertions()
refuseVacuousAssertions()

export type { EvalConfig, TestCase } from './authoring/config.js'
export { gate, type GateContext, trial, type TrialContext, type TrialOptions } from './authoring/declarations.js'
export { describePrompt } from './authoring/describe-prompt.js'
export { expect } from './authoring/expect.js'
export type { PromptResults } from './authoring/prompt-results.js'
export type { Reply } from './authoring/reply.js'
export type { Grade } from './graders/grade.js'
export { defineGrader } from './graders/matchers.js'
export { dataset, file, folder } from './inputs/sources.js'
export { fake, type FakeRequest } from './providers/fake.js'
export type { Model } from './providers/model.js'
export { openai } from './providers/openai.js'
export type { Message, Outcome, ToolCall, Usage } from './providers/provider.js'
export { replay } from './providers/replay.js'
export * from './judges/index.js'
export * from './application/index.js'
export * from './ab/index.js'
