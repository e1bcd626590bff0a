import { isRecord } from '../core/values.js'
import type { LabelGrade } from './grade.js'
import { locateJson } from './json.js'
import { checkOptions, FIELD, isText, misuse } from './misuse.js'
import { fieldOf, replyOf, show, type Subject } from './subject.js'

export type Label = string | number | boolean

export interface DecisionOptions {
  /** The JSON field, or the name before the colon in prose. Default `decision`. */
  field?: string
}

/** Labels stay in memory for every trial, and a wrong one can be a whole sentence. */
const LONGEST_LABEL = 200

/** One field decides. A label that only appears in the reasoning counts for nothing. */
export function toMatchDecision(
  subject: Subject,
  expected: Label | readonly Label[],
  options: DecisionOptions = {},
): LabelGrade {
  const { text } = replyOf(subject)
  const accepted = [expected].flat()
  if (accepted.length === 0 || !accepted.every(isLabel)) {
    throw misuse('toMatchDecision', 'the expected decision, or a list of accepted ones', expected)
  }
  checkOptions('toMatchDecision', options, { field: FIELD })
  const { field = 'decision' } = options
  const wanted = accepted.map(show).join(' or ')

  const stated = decisionsIn(text, field)
  const labels = accepted.map(canonicalLabel)
  const placeOf = (value: unknown): number => (isLabel(value) ? labels.indexOf(canonicalLabel(value)) : -1)
  const wrong = stated.findIndex((value) => placeOf(value) === -1)
  if (stated.length > 0 && wrong === -1) {
    const label = String(accepted[placeOf(stated[0])])
    return { score: 1, reason: `the ${field} is ${show(stated[0])}`, classification: { expected: label, got: label } }
  }
  const got = stated[wrong]
  const found = stated.length === 0 ? `the reply has no "${field}" field` : `the ${field} is ${show(got)}`
  const classification = {
    expected: String(accepted[0]),
    got: isLabel(got) ? String(got).slice(0, LONGEST_LABEL) : null,
  }
  return { score: 0, reason: `expected ${wanted}, but ${found}`, classification }
}

function decisionsIn(text: string, field: string): unknown[] {
  const json = locateJson(text)
  const value = json && fieldOf(json.value, field)
  if (value !== undefined) return [value]
  if (json && json.form !== 'embedded') return isRecord(json.value) ? [] : [json.value]

  const lines = text.split('\n').filter(isText)
  const labelled = lines.flatMap((line) => {
    const colon = line.indexOf(':')
    const name = line.slice(0, Math.max(colon, 0)).replace(/^[\s#>*-]+/, '')
    // A quoted name is a piece of broken JSON, and to read it would be a repair.
    return !/["']/.test(name) && canonicalLabel(name) === canonicalLabel(field) ? [line.slice(colon + 1).trim()] : []
  })
  if (labelled.length > 0) return labelled
  return lines.length === 1 && !json ? [text.trim()] : []
}

function isLabel(value: unknown): value is Label {
  return isText(value) || typeof value === 'boolean' || Number.isFinite(value)
}

/** Drops case, emphasis, quotes and a full stop, but no sign: "A-" is not "A", nor "-1" "1". */
export function canonicalLabel(label: Label): string {
  return String(label)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_*`"'“”‘’()]+|(?<=\p{L})-(?=\p{L})/gu, ' ')
    .trim()
    .replace(/ ?[.!]$/, '')
}
