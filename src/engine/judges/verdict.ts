import type { BoundModel } from '../models/models.js'
import type { TrialCalls } from '../trial/calls.js'
import { UserError } from '../../core/errors.js'
import { locateJson } from '../../graders/json.js'
import { show } from '../../graders/subject.js'
import type { Completion, ModelRequest } from '../../core/messages.js'
import type { Question } from './request.js'

export interface Ruling<Verdict extends string> {
  reasoning: string
  verdict: Verdict
}

/** Asks a judge, and once more if its answer is unusable. Throws if there is still no verdict. */
export async function askForVerdict<Verdict extends string>(
  calls: Pick<TrialCalls, 'askJudge'>,
  model: BoundModel,
  question: Question<Verdict>,
): Promise<Ruling<Verdict>> {
  const first = await calls.askJudge(model, question.request, 0)
  const reading = await readVerdict(first.answer, question)
  if (typeof reading !== 'string') return reading

  const second = await calls.askJudge(model, withReminder(question.request), 1)
  const retried = await readVerdict(second.answer, question)
  // The first answer is kept then: a later run reaches the second only by way of it.
  if (typeof retried !== 'string') return retried
  first.discard()
  second.discard()
  throw new UserError(`The judge ${model.spec.name} gave no usable verdict in two attempts: ${retried}`)
}

/** The ruling, or why there is none. Only the `verdict` field decides. */
export async function readVerdict<Verdict extends string>(
  { text, outcome }: Pick<Completion, 'text' | 'outcome'>,
  { request, verdicts }: Question<Verdict>,
): Promise<Ruling<Verdict> | string> {
  if (outcome === 'truncated') return 'its answer was cut off. Give the model more output tokens.'
  if (outcome !== 'answered') return outcome === 'refused' ? 'it refused.' : 'its answer was filtered.'
  const json = locateJson(text)
  if (!json) return `its answer holds no JSON: ${show(text)}`
  if (json.form !== 'bare') {
    // A judge may quote a verdict that the reply planted.
    const quoted = text.slice(json.start, json.end).trim()
    if (/"verdict"\s*:/.test(text.slice(0, json.start) + text.slice(json.end)))
      return 'its answer holds more than one verdict.'
    if (request.messages.some(({ content }) => content.includes(quoted))) return 'it only quoted what it was shown.'
  }
  const { z } = await import('zod')
  const parsed = z
    .object({ reasoning: z.string().trim().min(1), verdict: z.string().trim().toLowerCase().pipe(z.enum(verdicts)) })
    .safeParse(json.value)
  return parsed.success
    ? (parsed.data as Ruling<Verdict>)
    : `it must give "reasoning" and a "verdict" of ${verdicts.join(', ')}, but gave ${show(json.value)}`
}

/** At temperature 0, the same request would get the same answer. */
function withReminder({ messages }: ModelRequest): ModelRequest {
  const reminder = '\n\nAn earlier answer could not be read. Keep the reasoning short, and keep to that form exactly.'
  return { messages: messages.map((one) => (one.role === 'user' ? { ...one, content: one.content + reminder } : one)) }
}
