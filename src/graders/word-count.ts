import type { Grade } from './grade.js'
import { findJson } from './json.js'
import { AMOUNT, checkOptions, FIELD, misuse } from './misuse.js'
import { fieldOf, passagesOf, replyOf, type Subject, valuesOf } from './subject.js'
import { wordsIn } from './text/unicode.js'

export interface WordCountOptions {
  min?: number
  max?: number
  /** Counts this field of the reply's JSON alone. */
  field?: string
}

/** Lengths in Chinese and Japanese are given in characters. */
const BY_CHARACTER = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`
const CHUNK = new RegExp(`[${BY_CHARACTER}]|[^\\s—${BY_CHARACTER}]+`, 'gu')
const UNSPACED = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u

/** Both bounds are inclusive. A number asks for exactly that many. */
export function toHaveWordCount(subject: Subject, count: number | WordCountOptions): Grade {
  const { text } = replyOf(subject)
  const options = typeof count === 'number' ? { min: count, max: count } : count
  checkOptions('toHaveWordCount', options, { min: AMOUNT, max: AMOUNT, field: FIELD })
  const { min = 0, max = Infinity, field }: WordCountOptions = options
  if (min > max || (min === 0 && max === Infinity)) {
    throw misuse('toHaveWordCount', 'a min above 0, a max, or both in order', count)
  }

  const value = field === undefined ? text : fieldOf(findJson(text)?.value, field)
  if (value === undefined) return { score: 0, reason: `the reply has no "${field}" field` }
  const chunks = (field === undefined ? passagesOf(text) : valuesOf(value)).join(' ').match(CHUNK) ?? []
  const words = chunks
    .flatMap((chunk) => (UNSPACED.test(chunk) ? wordsIn(chunk) : chunk))
    .filter((chunk) => /[\p{L}\p{N}]/u.test(chunk)).length
  const tally = `${words} ${words === 1 ? 'word' : 'words'}`
  if (words < min) return { score: 0, reason: `${tally}, fewer than ${min}` }
  if (words > max) return { score: 0, reason: `${tally}, more than ${max}` }
  return { score: 1, reason: tally }
}
