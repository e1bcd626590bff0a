/** What follows a marker such as "Answer:", to the end of its line, or what a box or a tag holds. */
export interface Marked {
  text: string
  at: number
  /** `sentence` is "the answer is …", and `heading` a marker whose value is on a later line. */
  form: 'box' | 'label' | 'heading' | 'sentence'
}

const QUALIFIERS = '(?:(?:the|my|our|final|correct|right|best|most likely)[ _]){0,3}'
const ANSWER =
  '(?:answer(?: to (?:the|this|your) (?:question|problem))?|(?<=(?:correct|best|right|final) )(?:option|choice|result))'
const DRESS = '[*_` \\t]{0,8}'
const BOX = /\\(?:boxed|fbox)\s?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,400})\}/g
/** Words after which "the answer is B" is not the writer's own answer. */
const SUPPOSING =
  /\b(?:if|whether|unless|suppose|assum\w+|not|\w+n['’]t|might|thought|claims?|says?|said)\b(?:(?!\b(?:so|thus|therefore|hence|but)\b)[^.,;:!?\n])*$/i

/** The answers that a text marks with this name, in order. Boxes count for the name "answer". */
export function markedIn(text: string, name: string): Marked[] {
  const word = name === 'answer' ? ANSWER : name.replace(/[^\p{L}\p{M}\p{N}]+/gu, '[ _.-]{0,3}')
  const marker = new RegExp(
    [
      String.raw`(?:^|(?<=[.,!;。] ?|\b(?:so|thus|therefore) ))[\s#>•(*_\x60-]{0,12}(?:\d[.)] ${DRESS})?${QUALIFIERS}${word}${DRESS}(?:[:：=]|(?<= )[-–—] |(?<heading>$))`,
      String.raw`(?<sentence>(?:^|\b(?=the |my |our |final |correct ))${QUALIFIERS}${DRESS}${word}${DRESS} (?:is|would be|must be|should be)\b${DRESS}[:：]?)`,
      `<${word}>(?<tagged>[^<]{0,400})</${word}>`,
      ...(name === 'answer' ? [String.raw`^#### (?=\S+$)`, '(?:答案|答え|正解|정답)(?:[:：]|[是为為は은][:：]?)'] : []),
    ].join('|'),
    'gimu',
  )
  const found = [...text.matchAll(marker)].flatMap(({ 0: written, index: at, groups = {} }): Marked[] => {
    if (groups.tagged !== undefined) return [{ text: groups.tagged.trim(), at, form: 'box' }]
    const end = at + written.length
    const [, gap = '', line = ''] = /^((?:[*_`]*\s|\$\$\s|\\\[\s)*)(.*)/.exec(text.slice(end, end + 1000)) ?? []
    if (groups.sentence && SUPPOSING.test(text.slice(Math.max(0, at - 60), at))) return []
    const form = gap.includes('\n') ? 'heading' : groups.sentence ? 'sentence' : 'label'
    return line.trim() ? [{ text: line.trim(), at, form }] : []
  })
  const all = [...found, ...(name === 'answer' ? boxesIn(text) : [])].sort((a, b) => a.at - b.at)
  const plainly = all.find(({ form }) => form !== 'sentence')?.at ?? Infinity
  return all.filter((one) => one.form !== 'sentence' || one.at < plainly || concludes(one, text))
}

/** After "Decision: deny", "so the decision is approve" is a change of mind, and "the decision is final" is not. */
function concludes({ text: value, at }: Marked, text: string): boolean {
  const lead = text.slice(Math.max(0, at - 16), at + 12)
  return /\b(?:final|correct|so|thus|therefore|hence|wait|actually)\b/i.test(lead) || /^\W*(?:\d|[A-Z]\b)/.test(value)
}

/** Boxes side by side are one answer that names several values. */
function boxesIn(text: string): Marked[] {
  const boxes: Marked[] = []
  let end = 0
  for (const { 0: written, 1: inside = '', index: at } of text.matchAll(BOX)) {
    const last = boxes.at(-1)
    if (last && /^[$\\() ]*(?:,|,? ?or|,? ?and)[$\\() ]*$/.test(text.slice(end, at))) last.text += ` or ${inside}`
    else boxes.push({ text: inside.trim(), at, form: 'box' })
    end = at + written.length
  }
  return boxes
}
