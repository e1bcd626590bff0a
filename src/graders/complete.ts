import type { Grade } from './grade.js'
import { findJson } from './json.js'
import { isRecord } from '../core/values.js'
import { isText, misuse } from './misuse.js'
import { fieldOf, listed, replyOf, type Subject } from './subject.js'

/** The fields are a rest parameter so that leaving them out differs from passing a misspelt, undefined value. */
export function toBeComplete(subject: Subject, ...args: [fields?: readonly string[]]): Grade {
  const { text, outcome } = replyOf(subject)
  const [fields = []] = args
  if (args.length > 0 && !(Array.isArray(fields) && fields.length > 0 && fields.every(isText))) {
    throw misuse('toBeComplete', 'a list of field names, or no argument', args[0])
  }
  if (outcome === 'truncated') return { score: 0, reason: 'the reply was cut off at its token limit' }
  if (outcome !== 'answered') return { score: 0, reason: `the reply was ${outcome}` }
  if (text.trim() === '') return { score: 0, reason: 'the reply is empty' }

  const json = findJson(text)
  if (!json && breaksOff(text)) return { score: 0, reason: 'the reply breaks off inside its JSON or code block' }
  if (fields.length === 0) return { score: 1, reason: 'the reply is whole' }
  if (!json) return { score: 0, reason: 'the reply holds no JSON' }
  const faults = fields.flatMap((field) => {
    const value = fieldOf(json.value, field)
    return value === undefined ? [`${field} is missing`] : isEmpty(value) ? [`${field} is empty`] : []
  })
  return faults.length > 0 ? { score: 0, reason: listed(faults) } : { score: 1, reason: 'every field is filled in' }
}

/** For a string or a recording, whose outcome cannot say that it was cut off. */
function breaksOff(text: string): boolean {
  const fences = text.match(/```/g)?.length ?? 0
  return fences % 2 === 1 || (/^\s*(?:\{\s*"|\[\s*["{])/.test(text) && !/[}\]]$/.test(text.trimEnd()))
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isBlank)
  return isRecord(value) ? Object.keys(value).length === 0 : isBlank(value)
}

/** `0` and `false` are answers, so they count as filled in. */
function isBlank(value: unknown): boolean {
  return value === null || (typeof value === 'string' && !isText(value))
}
