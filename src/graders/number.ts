import type { Grade } from './grade.js'
import { findJson } from './json.js'
import { AMOUNT, checkOptions, FIELD, isText, misuse, oneOf } from './misuse.js'
import { fieldOf, passagesOf, replyOf, show, type Subject, valuesOf } from './subject.js'
import { figuresIn, type Given, lastNumber, markedNumber } from './text/given-number.js'
import { isClose, parseNumber } from './text/numbers.js'

export interface NumberOptions {
  /** The largest difference that still matches. Default 0. */
  tolerance?: number
  /** Which number is the answer when there are several. By default a marked or boxed one, or else the last. */
  pick?: 'first' | 'last' | 'any'
  /** Reads this field of the reply's JSON alone. */
  field?: string
  /** Such as `de`, in which 3.400 is 3400 and 3,400 is 3.4. By default they are read as in English. */
  locale?: string
}

/** The expected number may be text, as it is when it comes from a CSV file. */
export function toMatchNumber(subject: Subject, expected: number | string, options: NumberOptions = {}): Grade {
  const { text } = replyOf(subject)
  checkOptions('toMatchNumber', options, {
    tolerance: AMOUNT,
    pick: oneOf('first', 'last', 'any'),
    field: FIELD,
    locale: [isLocale, 'a language tag such as "de" or "pt-BR"'],
  })
  const { tolerance = 0, pick, field, locale } = options
  const wanted = typeof expected === 'string' ? parseNumber(expected, locale) : expected
  if (wanted === undefined || !Number.isFinite(wanted)) throw misuse('toMatchNumber', 'a number', expected)

  // No locale changes the meaning of a JSON number, and with an exponent it has but one reading.
  const write = (number: number): string => (locale ? number.toExponential() : String(number))
  const json = findJson(text)?.value
  const own = valuesOf(fieldOf(json, field ?? 'answer'), write)
  const passages = field !== undefined || (!pick && own.length > 0) ? own : passagesOf(text, write)
  const picked = pickFrom(passages.join('\n'), pick, locale)

  const place = field === undefined ? 'the reply' : `"${field}"`
  const found = picked.find((given) => 'value' in given && isClose(given.value, wanted, tolerance))
  if (found && 'value' in found) return { score: 1, reason: `${place} gives ${found.value}` }
  const instead = describe(picked, place, pick)
  return { score: 0, reason: `expected ${wanted}${tolerance > 0 ? ` ± ${tolerance}` : ''}, but ${instead}` }
}

function pickFrom(text: string, pick: NumberOptions['pick'], locale: string | undefined): Given[] {
  if (!pick) return [markedNumber(text, locale) ?? lastNumber(text, locale) ?? []].flat()
  const numbers = figuresIn(text, locale).numbers.map(({ value }) => ({ value, marked: false }))
  return { first: numbers.slice(0, 1), last: numbers.slice(-1), any: numbers }[pick]
}

function describe(picked: Given[], place: string, pick: NumberOptions['pick'] = 'last'): string {
  const [given] = picked
  if (!given) return `${place} holds no number`
  if (picked.length > 1) return `none of the ${picked.length} numbers in ${place} matches`
  if ('unclear' in given) return `${place} gives no single number: ${show(given.unclear)}`
  return `the ${given.marked ? 'marked answer' : pick === 'any' ? 'number' : `${pick} number`} in ${place} is ${given.value}`
}

function isLocale(value: unknown): boolean {
  try {
    return isText(value) && Intl.NumberFormat.supportedLocalesOf(value).length > 0
  } catch {
    return false
  }
}
