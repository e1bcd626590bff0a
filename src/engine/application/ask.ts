import { UserError } from '../../core/errors.js'
import { hash } from '../../core/hash.js'
import { type Message, type ModelRequest, ROLES } from '../../core/messages.js'
import type { Answer } from '../../core/records.js'
import type { Assignment } from '../trial/run-trial.js'
import type { Execution } from './execution.js'
import type { InnerModels } from './inner-models.js'
import type { Ask } from './run.js'
import { converse } from './tool-loop.js'
import { requestExtras } from './tools.js'

const OPTIONS = ['model', 'tools', 'maxSteps', 'outputSchema']

/** The `ask` of one trial. */
export function askFor(
  { caseKey, rendering, model: own }: Assignment & { caseKey: string | undefined },
  execution: Execution,
  models: InnerModels,
  { input, prompt }: { input: unknown; prompt: string },
): Ask {
  const ask: Ask = async (question, options = {}) => {
    await execution.checkOpen()
    const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key))
    if (unknown) {
      const advice = `It has ${OPTIONS.join(', ')}; settings belong to the model.`
      execution.end(new UserError(`ask() has no option \`${unknown}\`. ${advice}`))
    }
    const messages = question === prompt ? rendering.request.messages : messagesOf(question)
    const first = { messages, ...requestExtras(options) }
    const model = await execution.wait(models.forAsk(options.model, own)).catch((error: Error) => execution.end(error))
    // Cases must not share samples, and which of them will make the same call cannot be known beforehand.
    const send = (request: ModelRequest): Promise<Answer> =>
      hash(request) === rendering.hash
        ? execution.call(model, rendering.request)
        : execution.call(model, request, { hash: hash([caseKey, request]) })
    return converse(send, first, options, { input, signal: execution.signal }, execution.calls.unsent)
  }
  return (question, options) => {
    const reply = ask(question, options)
    // Code that has thrown may leave its other calls unawaited, which must not fail the whole file.
    reply.catch(() => {})
    return reply
  }
}

/** A copy, since code goes on pushing to its list while the request waits for its turn. */
function messagesOf(question: string | readonly Message[]): Message[] {
  const list = typeof question === 'string' ? [{ role: 'user', content: question } as const] : question
  const isSound = (message: Message): boolean => ROLES.includes(message?.role) && typeof message.content === 'string'
  if (!Array.isArray(list) || list.length === 0 || !list.every(isSound))
    throw new TypeError('ask() takes a text, or a list of { role, content } whose contents are texts.')
  return (list as Message[]).map(({ role, content, toolCalls, toolCallId }) => ({
    role,
    content,
    toolCalls: toolCalls?.length ? structuredClone(toolCalls) : undefined,
    toolCallId,
  }))
}
