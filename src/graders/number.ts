import type { Grade } from './grade.js'
import { findJson } from './json.js'
import { AMOUNT, checkOptions, FIELD, misuse, oneOf } from './misuse.js'
import { fieldOf, passagesOf, replyOf, type Subject, valuesOf } from './subject.js'
import { isClose, numbersIn, parseNumber } from './text/numbers.js'

export interface NumberOptions {
  /** The largest difference that still matches. Default 0. */
  tolerance?: number
  /** Which number is the answer when there are several. Default `last`. */
  pick?: 'first' | 'last' | 'any'
  /** Reads this field of the reply's JSON alone. */
  field?: string
}

/** The expected number may be text, as it is when it comes from a CSV file. */
export function toMatchNumber(subject: Subject, expected: number | string, options: NumberOptions = {}): Grade {
  const { text } = replyOf(subject)
  const wanted = typeof expected === 'string' ? parseNumber(expected) : expected
  if (wanted === undefined || !Number.isFinite(wanted)) throw misuse('toMatchNumber', 'a number', expected)
  checkOptions('toMatchNumber', options, { tolerance: AMOUNT, pick: oneOf('first', 'last', 'any'), field: FIELD })
  const { tolerance = 0, pick = 'last', field } = options

  const passages = field === undefined ? passagesOf(text) : valuesOf(fieldOf(findJson(text)?.value, field))
  const numbers = passages.flatMap(numbersIn)
  const place = field === undefined ? 'the reply' : `"${field}"`
  if (numbers.length === 0) return { score: 0, reason: `expected ${wanted}, but ${place} holds no number` }

  const picked = { first: numbers.slice(0, 1), last: numbers.slice(-1), any: numbers }[pick]
  const found = picked.find((number) => isClose(number, wanted, tolerance))
  if (found !== undefined) return { score: 1, reason: `${place} gives ${found}` }
  const instead =
    picked.length > 1
      ? `none of the ${picked.length} numbers in ${place} matches`
      : `the ${numbers.length > 1 ? `${pick} ` : ''}number in ${place} is ${picked[0]}`
  return { score: 0, reason: `expected ${wanted}${tolerance > 0 ? ` ± ${tolerance}` : ''}, but ${instead}` }
}
