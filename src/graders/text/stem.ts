import { IRREGULARS, OPPOSITES, PARTICIPLES } from './lexicon.js'

/** A short word ending in one vowel and one consonant: its silent "e" tells "plane" from "plan". */
const SHORT = /^[^aeiou]*[aeiou][^aeiouwxy]$/

/** One spelling for the forms of an English word. It need not be a word itself. */
export function stem(word: string): string {
  const base = PARTICIPLES.get(word) ?? IRREGULARS.get(word) ?? word
  if (base.length < 3 || base.length > 30 || !/^[a-z]+$/.test(base)) return base
  const singular = base.replace(/(?<=..)ies$/, 'y').replace(/(?<=.[^su])s$/, '')
  const root = withoutEnding(singular.replace(/(?<=.{4})(?<!p)ly$/, ''))
  if (SHORT.test(root.replace(/e$/, ''))) return root.replace(/ll$/, 'l')
  return root.replace(/(?<=..)[eyi]$/, '').replace(/(?<=..)([lt])\1$/, '$1')
}

function withoutEnding(word: string): string {
  const [, root, ending] = /^(.*?[aeiouy].*?)(ing|(?<!e)ed|able|ability|ible|ibility|ment|(?<=v)al)$/.exec(word) ?? []
  if (root === undefined) return word.replace(/(?<=.{3}ll|firm|inform)ation$/, '').replace(/(?<=.{3}t)ion$/, '')
  if (root.length < 3 && ending !== 'ed' && ending !== 'ing') return word
  if (/([^aeioulsfz])\1$/.test(root) && root.length > 3) return root.slice(0, -1)
  return SHORT.test(root) && ending !== 'ment' ? `${root}e` : root
}

export function isParticiple(word: string): boolean {
  return PARTICIPLES.has(word) || (word.length > 3 && word.endsWith('ed') && !word.endsWith('eed'))
}

/** The word that a negative one denies: "opened" for "unopened". */
export function oppositeOf(word: string): string | undefined {
  if (/^non[a-z]{4}/.test(word) && !/^non(?:etheless|sense)/.test(word)) return word.slice(3)
  const rest = word.slice(2)
  const prefixed = /^un(?!der|i[tfoq])/.test(word) && (isParticiple(rest) || rest.endsWith('able')) && rest !== 'able'
  return prefixed ? rest : OPPOSITES.get(word)
}
