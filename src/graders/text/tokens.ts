import { UNITS } from './lexicon.js'
import { plainNotation } from './notation.js'
import { numbersIn } from './numbers.js'
import { caseless, unaccented, wordsIn } from './unicode.js'

export interface Token {
  kind: 'word' | 'number' | 'mark'
  /** A number's text is its value, so "$1,200.00" gives "1200". */
  text: string
  /** A number's currency, percent sign or span of time. */
  unit?: string
}

const LETTERS_OR_MARK = /(\p{L}[\p{L}\p{M}\p{N}]*)|[.!](?![a-z\d])|(?![.!])[\p{Terminal_Punctuation}\n()—]| [-–] /gu

/** Every script's full stops, question marks and commas, as the ASCII ones. */
function markOf(written: string): string {
  if (/[?؟]/.test(written)) return '?'
  if (/\p{Sentence_Terminal}/u.test(written)) return '.'
  return /[、،]/.test(written) ? ',' : written.trim() || written
}

/** Lower case, without accents, with numbers in plain notation and English contractions written out. */
export function fold(text: string): string {
  return unaccented(caseless(plainNotation(text)))
    .replace(/[’‘ʼ]/g, "'")
    .replace(/\b(?:can't|cannot)\b/g, 'can not')
    .replace(/\bwon't\b/g, 'will not')
    .replace(/n't\b/g, ' not')
    .replace(/\b(it|that|there|he|she|what|here)'s\b/g, '$1 is')
    .replace(/(?<=\p{L})'(s|re|ve|ll|d|m)\b/gu, (_, ending: string) => CONTRACTIONS[ending] ?? '')
}

const CONTRACTIONS: Record<string, string> = { re: ' are', ve: ' have', ll: ' will', d: ' would', m: ' am' }

/** The tokens of a folded text. */
export function tokensOf(folded: string): Token[] {
  const tokens: Token[] = []
  let from = 0
  function readUpTo(end: number): void {
    // A unit keeps its power, so that m^2 is not m^3.
    for (const [mark, letters] of folded
      .slice(from, end)
      .replace(/(?<=\p{L})[\^_](?=\d)/gu, '')
      .matchAll(LETTERS_OR_MARK)) {
      if (letters) for (const word of wordsIn(letters)) addWord(tokens, word)
      else tokens.push({ kind: 'mark', text: markOf(mark) })
    }
  }
  for (const { value, unit, start, end } of numbersIn(folded)) {
    readUpTo(start)
    tokens.push({ kind: 'number', text: String(value), unit })
    from = end
  }
  readUpTo(folded.length)
  return tokens
}

function addWord(tokens: Token[], word: string): void {
  const last = tokens.at(-1)?.kind === 'number' ? tokens.at(-1) : undefined
  const unit = UNITS.get(word)
  // A currency becomes part of its number, so that "$40" and "40 dollars" read alike.
  if (last && unit?.length === 1) last.unit = unit
  else {
    // A span of time may stand one word away: "5 business days".
    const counted = last ?? (tokens.at(-1)?.kind === 'word' ? tokens.at(-2) : undefined)
    if (unit && counted?.kind === 'number') counted.unit ??= unit
    tokens.push({ kind: 'word', text: word })
  }
}
