import { differences, type FieldOptions, fieldsOf, isPlain } from './compare-fields.js'
import type { Grade } from './grade.js'
import { findJson } from './json.js'
import { AMOUNT, checkOptions, FLAG, misuse } from './misuse.js'
import { listed, replyOf, type Subject } from './subject.js'

/** Scores the share of the expected fields that the reply's JSON has right. */
export function toMatchFields(subject: Subject, expected: object, options: FieldOptions = {}): Grade {
  const { text } = replyOf(subject)
  const fields = isPlain(expected) ? fieldsOf('toMatchFields', expected) : []
  if (fields.length === 0) throw misuse('toMatchFields', 'an object with at least one field', expected)
  checkOptions('toMatchFields', options, { tolerance: AMOUNT, ignoreCase: FLAG })
  const json = findJson(text)
  if (!json) return { score: 0, reason: 'the reply holds no JSON' }

  const wrong = differences(fields, json.value, options)
  const right = fields.length - wrong.length
  const tally = `${right} of ${fields.length} fields match`
  return { score: right / fields.length, reason: wrong.length > 0 ? `${tally}; ${listed(wrong)}` : tally }
}
