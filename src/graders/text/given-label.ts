import { NEGATIONS } from './lexicon.js'
import { type Marked, markedIn } from './marked.js'
import { withoutLatex } from './notation.js'
import { wordsIn } from './unicode.js'

/** Says whether a text, as it stands, is a label that the caller accepts. */
type Accepts = (text: string) => boolean

/** These fields ask for the reply's one answer, whatever the reply calls it. */
const GENERAL = ['decision', 'answer']
const COMMENTARY =
  /reason|rationale|expla|justif|thought|thinking|analysis|confiden|note|question|input|example|option \w|why/i
const REJECTING = /^(?:no|wrong|incorrect|rejected|excluded|ruled|eliminated|unlikely|maybe|if|alternative|previous)$/

/** The label that prose gives: the last one marked with the field's name, or the whole of a one-line reply. */
export function givenLabel(text: string, field: string, accepts: Accepts): string | undefined {
  const lines = text.split('\n').filter((line) => line.trim() !== '')
  const [only] = lines.length === 1 ? lines : []
  if (only && accepts(only)) return only.trim()

  const general = GENERAL.includes(field.toLowerCase())
  const own = markedIn(text, field.toLowerCase())
  const marked = own.length > 0 || !general ? own : markedIn(text, 'answer')
  const last = marked.findLast((one) => !isRemark(one, accepts)) ?? marked.at(-1)
  const value = last?.text ?? (general ? namedValue(lines) : undefined)
  if (value !== undefined) return withoutExplanation(value, accepts)
  return only && (optionOf(only.trim()) ?? only.trim())
}

/** "The answer is supported by the text" talks about an answer, and gives none. */
function isRemark({ text, form }: Marked, accepts: Accepts): boolean {
  if (form !== 'sentence') return false
  const label = withoutExplanation(text, accepts)
  return (
    !accepts(label) && /^(?:correct|right|clear|based|supported|given|found|derived|consistent|in|as)\b/.test(label)
  )
}

/** The value of the one line such as "Intent: refund", which opens or ends the reply. */
function namedValue(lines: readonly string[]): string | undefined {
  const named = lines.flatMap((line, at) => {
    // A quoted name is a piece of broken JSON, and to read it would be a repair.
    const [, name, value] = /^([^:："'{]{1,40})[:：][*_\s]*(\S.*)/.exec(line) ?? []
    return name && value && !COMMENTARY.test(name) ? [{ words: wordsIn(name.toLowerCase()), value, at }] : []
  })
  const [one] = named
  if (!one || named.length > 1 || (one.at > 0 && one.at < lines.length - 1) || one.words.length > 4) return undefined
  return one.words.some((word) => NEGATIONS.has(word) || REJECTING.test(word)) ? undefined : one.value
}

const EXPLANATION = /[.!;:,][*_`"”]*\s+|[。！，；]|\s[-–—]\s|—|\s?[(（](?<=\S\s?.)|,?\s(?=because\b|since\b)/u
const HEDGE =
  /^[\s*_(,]*(?:[/&]|(?:or|and|but|if|unless|maybe|perhaps|possibly|actually|wait|no|not(?! \(?[a-z]\b))\b|或|还是)/i

/** "B) Mars" gives B, and "deny, because it is late" gives deny. "A or B" and "yes, but…" stay whole. */
function withoutExplanation(value: string, accepts: Accepts): string {
  if (accepts(value)) return value
  const text = withoutLatex(value.replace(/\\boxed\s?\{([^{}]*)\}/g, '$1')).trim()
  const option = optionOf(text)
  if (option) return option
  const cut = EXPLANATION.exec(text)
  if (!cut) return text
  const [head, tail] = [text.slice(0, cut.index), text.slice(cut.index + cut[0].length)]
  const isList =
    /[,;，；]/.test(cut[0]) &&
    !tail.startsWith('not ') &&
    ((wordsIn(tail).length < 3 && !/^(?:it|they|he|she|there|i|we) /i.test(tail)) || /^\S+(?:,| or )/.test(tail))
  return isList || HEDGE.test(tail) ? text : (optionOf(head) ?? head)
}

const OPTION =
  /^[*_$\s]*(?:(?:[Oo]ption|[Cc]hoice) [*(]*([A-Z\d])\b|[([（]([A-Za-z\d])[)\]）]|([A-Za-z])[*$]*[)）]|([A-Z])(?:[.:](?=\s)|\*\*))/

/** The letter of a multiple-choice answer, unless a second choice stands beside it. */
function optionOf(text: string): string | undefined {
  const [written = '', ...letters] = OPTION.exec(text) ?? []
  const letter = letters.find(Boolean)
  const rest = text.slice(written.length).replace(/^[*$).:]+/, '')
  const [beside = ''] = rest.split(/\. |\b(?:because|since|as|not|while|whereas)\b/)
  const others = [...beside.matchAll(/(?<![\p{L}\d])([A-Z])\)|(?:\bor|\band|^,) ([A-Z])\b/gu)]
  const second = others.some(([, paired, joined]) => (paired ?? joined ?? letter) !== letter)
  return second || /^[\s,]*(?:[/&?]|(?:or|and|is (?:not|wrong|incorrect))\b)/.test(rest) ? undefined : letter
}
