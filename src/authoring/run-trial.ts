import { messageOf } from '../errors.js'
import { hash } from '../hash.js'
import type { ToolCall } from '../providers/provider.js'
import type { ReplyFacts, TrialRecord } from '../store/records.js'
import type { DeclaredCriterion } from './declarations.js'
import { expect } from './expect.js'
import type { LoadedEval, Unit } from './load-eval.js'
import { asTestCase } from './make-plan.js'
import { makeReply, type Reply } from './reply.js'
import { Block } from './run-block.js'
import { NotRun, TrialCalls } from './trial-calls.js'

export interface FinishedTrial {
  record: TrialRecord
  reply?: Reply
  /** What was thrown, if the trial or a criterion erred. */
  error?: unknown
}

/** Samples one reply and grades it. Gives nothing if the run stopped first. */
export async function runTrial(
  loaded: LoadedEval,
  unit: Unit,
  trial: number,
  criteria: DeclaredCriterion[],
): Promise<FinishedTrial | undefined> {
  const { link, plan } = loaded
  const id = { eval: plan.name, prompt: unit.prompt, model: unit.model.spec.name, case: unit.testCase.id, trial }
  const calls = new TrialCalls(link, id, unit.testCase, unit.rendering, plan.seed)
  try {
    const { reply, facts } = await sample(loaded, unit, calls)
    const testCase = asTestCase(unit.testCase)
    const context = { reply, testCase, input: testCase.input, expected: testCase.expected, expect }
    const blocks = criteria.map((criterion) => new Block(criterion, context, calls, loaded))
    const results = await Promise.all(blocks.map((block) => block.run()))
    return {
      record: {
        type: 'trial',
        ...id,
        state: 'graded',
        reply: facts,
        criteria: results,
      },
      reply,
      error: blocks.find((block) => block.error !== undefined)?.error,
    }
  } catch (error) {
    return error instanceof NotRun
      ? undefined
      : { record: { type: 'trial', ...id, state: 'error', reason: messageOf(error) }, error }
  }
}

async function sample(loaded: LoadedEval, unit: Unit, calls: TrialCalls): Promise<{ reply: Reply; facts: ReplyFacts }> {
  const made = loaded.application?.reply(unit, calls)
  if (made) {
    const reply = await made
    const { text, outcome, latencyMs, toolCalls } = reply
    return { reply, facts: { hash: hashOf(text, toolCalls), outcome, ...calls.measures(), latencyMs, text, toolCalls } }
  }
  const { text, outcome, toolCalls } = await calls.askCandidate(unit.model, unit.rendering.request)
  const measures = calls.measures()
  return {
    reply: makeReply({ text, value: text, outcome, toolCalls, ...measures }),
    facts: { hash: hashOf(text, toolCalls), outcome, ...measures },
  }
}

/** Replies that differ only in their tool calls must not share a label. The calls' ids differ every time. */
function hashOf(text: string, toolCalls: ToolCall[] = []): string {
  return hash(toolCalls.length > 0 ? [text, toolCalls.map((call) => [call.name, call.arguments])] : text)
}
