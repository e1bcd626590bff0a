import type { Message, ToolCall } from '../../src/core/messages.js'
import type { TrialEvidence } from '../../src/store/evidence.js'
import { counted } from '../view/format.js'
import type { Turn } from './data.js'
import type { Texts } from './texts.js'

/** One looping agent must not take the room of every other trial. */
const MOST_CHARACTERS = 400_000

export function turnsOf({ role, content, toolCalls = [] }: Message, texts: Texts, title: string = role): Turn[] {
  const said = content !== '' || toolCalls.length === 0 ? [{ title, text: texts.add(content) }] : []
  return [...said, ...toolCalls.map((call) => toolTurn(call, texts, title))]
}

/** Each call's new messages and its answer. Nothing when the trial was one plain answer to the rendered prompt. */
export function transcriptOf(trial: TrialEvidence, rendered: () => Message[], texts: Texts): Turn[] | undefined {
  const { callCount, calls, text, toolCalls = [] } = trial
  if (callCount === 0) return toolCalls.length > 0 ? toolCalls.map((call) => toolTurn(call, texts, 'reply')) : undefined
  const turns: Turn[] = []
  const start = texts.characters
  let known: Message[] = []
  let number = 0
  for (const call of calls) {
    if (callCount === 1 && !call.request && !call.toolCalls?.length && call.text === text) return undefined
    if (texts.characters - start > MOST_CHARACTERS) {
      turns.push({
        title: 'left out',
        text: texts.add(`${counted(callCount - number, 'more call')}, in trials.jsonl.`),
      })
      break
    }
    const messages = call.request?.messages ?? rendered()
    const continues = known.every(
      ({ role, content }, at) => messages[at]?.role === role && messages[at].content === content,
    )
    const answer: Message = { role: 'assistant', content: call.text, toolCalls: call.toolCalls }
    for (const message of messages.slice(continues ? known.length : 0)) turns.push(...turnsOf(message, texts))
    turns.push(
      ...turnsOf(answer, texts, `call ${++number} · ${call.askedModel}${call.simulated ? ' (simulated)' : ''}`),
    )
    known = [...messages, answer]
  }
  return turns
}

function toolTurn({ name, arguments: given }: ToolCall, texts: Texts, title: string): Turn {
  return { title: `${title} · tool call`, text: texts.add(`${name}(${JSON.stringify(given, null, 2) ?? ''})`) }
}
