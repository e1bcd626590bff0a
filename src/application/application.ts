import type { LoadedEval, Unit } from '../authoring/load-eval.js'
import { makeReply, type Reply } from '../authoring/reply.js'
import type { TrialCalls } from '../authoring/trial-calls.js'
import { messageOf, UserError } from '../errors.js'
import { isRecord } from '../inputs/values.js'
import { askFor } from './ask.js'
import { Execution } from './execution.js'
import { fetchFor } from './fetch.js'
import { InnerModels } from './inner-models.js'
import type { Run, RunContext } from './run.js'
import { converse } from './tool-loop.js'
import { hasHandlers } from './tools.js'

/** Shared by the evals of a thread. They are apart from the broker's slots, so code that waits for a call holds none. */
const seats = { taken: 0, waiting: [] as (() => void)[] }

/** Makes the replies of an eval that runs the user's code: a function, or the handlers of tools. */
export class Application {
  private readonly models: InnerModels

  constructor(private readonly loaded: LoadedEval) {
    this.models = new InnerModels(loaded)
  }

  /** Gives nothing for a unit that is a single request. */
  reply(unit: Unit, calls: TrialCalls): Promise<Reply> | undefined {
    return unit.run || hasHandlers(this.loaded.config) ? this.execute(unit, calls) : undefined
  }

  private async execute(unit: Unit, calls: TrialCalls): Promise<Reply> {
    const { config, settings } = this.loaded
    if (seats.taken < settings.options.concurrency) seats.taken++
    else await new Promise<void>((resolve) => seats.waiting.push(resolve))
    try {
      const execution = new Execution(calls, config)
      if (unit.run) return await this.runFunction(unit.run, unit, calls, execution)
      const context = { input: copyOf(unit.testCase.input), signal: execution.signal }
      return await execution.run(() =>
        converse((request) => execution.call(unit.model, request), unit.rendering.request, config, context),
      )
    } finally {
      const next = seats.waiting.shift()
      if (next) next()
      else seats.taken--
    }
  }

  private async runFunction(run: Run, unit: Unit, calls: TrialCalls, execution: Execution): Promise<Reply> {
    const { testCase, rendering, model } = unit
    const { messages } = rendering.request
    const input = copyOf(testCase.input)
    const prompt = messages
      .filter((message) => !testCase.history?.includes(message))
      .map(({ content }) => content)
      .join('\n\n')
    const context: RunContext = {
      input,
      prompt,
      messages: structuredClone(messages),
      model: model.spec.id,
      signal: execution.signal,
      ask: askFor(unit, execution, this.models, { input, prompt }),
      fetch: fetchFor(unit, execution, this.models),
    }
    const startedAt = performance.now()
    const value = await execution.run(() => run(context))
    for (const { message } of execution.failures) this.models.warn(`Your code went on after a failed call. ${message}`)

    const answers = calls.answers()
    const text = isReply(value) ? value.text : textOf(value)
    const source = isReply(value) ? value : answers.findLast((answer) => answer.text === text)
    return makeReply({
      ...calls.measures(),
      ...(answers.length === 0 && { latencyMs: Math.round((performance.now() - startedAt) * 10) / 10 }),
      text,
      value,
      outcome: source?.outcome ?? 'answered',
      toolCalls: answers.flatMap(({ toolCalls = [] }) => toolCalls),
    })
  }
}

/** Code may return what `ask` gave it. */
function isReply(value: unknown): value is Reply {
  return isRecord(value) && typeof value.json === 'function' && typeof value.text === 'string'
}

function textOf(value: unknown): string {
  let text: string | undefined
  try {
    text = typeof value === 'string' ? value : JSON.stringify(value)
  } catch (error) {
    throw new UserError(`What \`run\` returned cannot be written as JSON: ${messageOf(error)}`)
  }
  if (text === undefined) throw new UserError('`run` returned nothing to grade. Return the answer.')
  return text
}

/** Trials share a case, so none may change it. `structuredClone` would refuse functions and strip classes. */
function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf)
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)]))
}
