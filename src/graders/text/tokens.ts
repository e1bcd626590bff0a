import { NUMBER_WORDS, UNITS } from './lexicon.js'
import { NUMBER, plainDigits, valueOf } from './numbers.js'

export interface Token {
  kind: 'word' | 'number' | 'mark'
  /** A number's text is its value, so "$1,200.00" gives "1200". */
  text: string
  /** A number's currency, percent sign or span of time. */
  unit?: string
  /** A number written in words. */
  spelled?: boolean
}

/** Scripts written without spaces, in which each character is taken for a word. */
export const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`

const TOKEN = new RegExp(
  [
    String.raw`(${NUMBER})(?:(?:st|nd|rd|th)\b| ?(%|\p{Sc}(?!\d)))?`,
    String.raw`([${UNSPACED}]|\p{L}(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])*)`,
    String.raw`[.!](?![a-z\d])|[?;\n。,、:()—]| [-–] `,
  ].join('|'),
  'gu',
)

/** Lower case, without accents, with English contractions written out. */
export function fold(text: string): string {
  return plainDigits(text)
    .normalize('NFKD')
    .replace(/(?<=[\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu, '')
    .normalize('NFC')
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .replace(/[’‘ʼ]/g, "'")
    .replace(/\b(?:can't|cannot)\b/g, 'can not')
    .replace(/\bwon't\b/g, 'will not')
    .replace(/n't\b/g, ' not')
    .replace(/\b(it|that|there|he|she|what|here)'s\b/g, '$1 is')
    .replace(/(?<=\p{L})'(s|re|ve|ll|d|m)\b/gu, (_, ending: string) => CONTRACTIONS[ending] ?? '')
}

const CONTRACTIONS: Record<string, string> = { re: ' are', ve: ' have', ll: ' will', d: ' would', m: ' am' }

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = []
  for (const [mark, number, sign, word] of fold(text).matchAll(TOKEN)) {
    if (number)
      tokens.push({ kind: 'number', text: String(valueOf(number)), unit: /\p{Sc}/u.exec(number)?.[0] ?? sign })
    else if (word) addWord(tokens, word)
    else tokens.push({ kind: 'mark', text: mark.trim() || mark })
  }
  return tokens
}

const SCALES = new Map([
  ['hundred', 1e2],
  ['thousand', 1e3],
  ['million', 1e6],
  ['billion', 1e9],
])

function addWord(tokens: Token[], word: string): void {
  const last = tokens.at(-1)?.kind === 'number' ? tokens.at(-1) : undefined
  const value = NUMBER_WORDS.get(word)
  const scale = SCALES.get(word)
  const unit = UNITS.get(word)

  if (last && scale) last.text = String(Number((Number(last.text) * scale).toPrecision(15)))
  else if (last?.spelled && value && hasRoomFor(Number(last.text), value)) last.text = String(Number(last.text) + value)
  else if (value !== undefined) tokens.push({ kind: 'number', text: String(value), spelled: true })
  // A currency becomes part of its number, so that "$40" and "40 dollars" read alike.
  else if (last && unit?.length === 1) last.unit = unit
  else {
    // A span of time may stand one word away: "5 business days".
    const counted = last ?? (tokens.at(-1)?.kind === 'word' ? tokens.at(-2) : undefined)
    if (unit && counted?.kind === 'number') counted.unit ??= unit
    tokens.push({ kind: 'word', text: word })
  }
}

/** "Twenty-five" and "one hundred twelve" are one number each; "ten five" is two. */
function hasRoomFor(sofar: number, next: number): boolean {
  return sofar >= 20 && sofar % (next < 10 ? 10 : 100) === 0
}
