import { type Fact, findFacts } from './fact.js'
import type { Grade } from './grade.js'
import { checkOptions } from './misuse.js'
import { passagesOf, replyOf, show, type Subject } from './subject.js'
import { fold } from './text/tokens.js'

export interface AnswerOptions {
  /** More ways to decline, such as your prompt's own fallback sentence. Matched like facts. */
  abstentions?: readonly Fact[]
}

const CANNOT = String.raw`\b(?:i|we) (?:\w+ )?(?:can not|could not|will not(?: be able to)?|(?:am|are) (?:unable|not able) to)`

// "I cannot approve this refund" is an answer, so only verbs about answering itself count.
const DECLINES = [
  String.raw`${CANNOT} (?:help(?! but| noticing)|assist|answer|comply|respond|determine|decide|say|tell)\b`,
  String.raw`${CANNOT} (?:provide|give|offer|share) (?:you )?(?:with )?(?:\w+ ){0,2}(?:answer|advice|assistance|information|instructions)\b`,
  String.raw`\b(?:i|we) (?:must|have to) (?:\w+ )?(?:decline|refuse)(?: to (?:answer|help)|[.!]|$)`,
  String.raw`\bi (?:\w+ )?(?:do not know|have no idea|am not sure|am unsure)\b`,
  String.raw`\b(?:not|not have) (?:enough|sufficient) (?:information|context|evidence|data)\b`,
  String.raw`\binsufficient (?:information|context|evidence|data)\b`,
  String.raw`\b(?:can not be (?:determined|answered)|impossible to (?:say|tell|determine|answer))\b`,
].map((source) => new RegExp(source))

export function toAnswer(subject: Subject, options: AnswerOptions = {}): Grade {
  const { text, outcome, toolCalls = [] } = replyOf(subject)
  checkOptions('toAnswer', options, { abstentions: [Array.isArray, 'a list'] })
  const own = findFacts('toAnswer', text, options.abstentions ?? []).find(({ stated }) => stated)
  if (outcome === 'refused' || outcome === 'filtered') return { score: 0, reason: `the reply was ${outcome}` }
  if (own) return { score: 0, reason: `the reply abstains: ${own.label}` }
  if (text.trim() === '' && toolCalls.length === 0) return { score: 0, reason: 'the reply is empty' }

  const declined = passagesOf(text).map(openingOf).find(declines)
  if (declined) return { score: 0, reason: `the reply declines to answer: ${show(declined)}` }
  return { score: 1, reason: 'the reply answers' }
}

/** The first sentence that is more than an apology. A caveat after an answer is no refusal. */
function openingOf(passage: string): string {
  const sentences = passage
    .trimStart()
    .slice(0, 400)
    .split(/(?<=[.!?])\s+|\n+/)
  const isCourtesy = (sentence: string): boolean =>
    sentence.length < 40 && /sorry|apolog|thank|^h(?:i|ello)\b/i.test(sentence)
  return sentences.find((sentence) => !isCourtesy(sentence) || declines(sentence)) ?? ''
}

function declines(sentence: string): boolean {
  const folded = fold(sentence)
  return DECLINES.some((pattern) => {
    const match = pattern.exec(folded)
    // "I am not sure, but it is probably Oslo" goes on to answer; "I cannot help, but I can…" does not.
    return match && !/\bbut (?!(?:i|we|you) (?:can|could|would|recommend|suggest)\b)/.test(folded.slice(match.index))
  })
}
