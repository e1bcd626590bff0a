import { groupBy } from '../../core/collections.js'
import { listed } from '../wording.js'
import { canonicalLabel } from '../../graders/decision.js'
import type { Cause } from './alike.js'
import type { Miss } from './misses.js'

/** A longer answer is a sentence, and no attempt at a label. */
const MOST_LABEL_WORDS = 3

/**
 * Sorts a classifier's misses by what would mend them: telling two labels apart, or asking for the label's form.
 * `labels` are those that some case expects.
 */
export function byLabel(misses: Miss[], labels: string[], replyOf: (miss: Miss) => string | undefined): Cause[] {
  const known = new Map(labels.map((label) => [canonicalLabel(label), label]))
  const causeOf = (miss: Miss): Omit<Cause, 'misses'> => {
    const { expected, got } = miss.classification!
    const answer = got === null ? undefined : canonicalLabel(got)
    const other = answer === undefined ? undefined : known.get(answer)
    if (other !== undefined)
      return { kind: 'confusion', reason: `${known.get(canonicalLabel(expected))} taken for ${other}` }
    const words = spaced(canonicalLabel(got ?? replyOf(miss) ?? ''))
    const named = [...known.keys()].filter((label) => words.includes(spaced(label)))
    // "not eligible" is another answer than "eligible", and not a wordy form of it.
    const isDenied = /^ (not?|non) /.test(words)
    if (named.length === 1 && named[0] === canonicalLabel(expected) && !isDenied)
      return { kind: 'wordy', reason: 'the right label, but amid other text' }
    return answer !== undefined && answer.split(' ').length <= MOST_LABEL_WORDS
      ? { kind: 'unknown-label', reason: 'a label that no case expects' }
      : { kind: 'no-label', reason: 'other text in place of a label' }
  }
  const sorted = misses.map((miss) => ({ miss, ...causeOf(miss) }))
  return [...groupBy(sorted, ({ reason }) => reason).values()].map((group) => {
    const { kind, reason } = group[0]!
    const own = group.map(({ miss }) => miss)
    return { kind, reason: kind === 'unknown-label' ? `${reason} (${commonestAnswers(own)})` : reason, misses: own }
  })
}

function commonestAnswers(misses: Miss[]): string {
  const answers = groupBy(misses, ({ classification }) => canonicalLabel(classification!.got!))
  const ranked = [...answers.values()].sort((a, b) => b.length - a.length)
  return listed(
    ranked.map(([miss]) => JSON.stringify(miss!.classification!.got)),
    3,
  )
}

/** Words between single spaces, so that `includes` finds only whole ones. */
function spaced(text: string): string {
  return ` ${text.replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ').trim()} `
}
