import { FEWEST_CASES } from '../cells/sample.js'
import type { Comparison, Verdict } from '../summary.js'
import { counted, formatDifference, formatScore, listed, phraseP, sentences } from '../wording.js'

/** The leader against one rival. */
export interface Lead {
  rival: string
  /** Leader less rival; `null` when they have no scored case in common. */
  paired: Pick<Comparison, 'diff' | 'p' | 'mde'> | null
  /** On either side. */
  errors: number
  /** By the pair rule, with errors left out. */
  isSignificant: boolean
  /** Significant however the errors count. */
  stands: boolean
}

type Facts = Omit<Verdict, 'model' | 'winner' | 'reason'>

/** `leads` has the runner-up first. */
export function wordVerdict(verdict: Facts, leads: readonly Lead[], undecided: string | null): string {
  if (verdict.kind === 'undecided') return sentences('No verdict.', undecided)
  return sentences(wordDecided(verdict, leads), verdict.partial && 'The scores are partial.')
}

function wordDecided(verdict: Facts, leads: readonly Lead[]): string {
  const { kind, leader, cases } = verdict
  if (kind === 'single') return `${leader} is the only prompt, so there is nothing to compare.`
  if (kind === 'these-cases') {
    return `${leader} is better on these cases, too few to generalise: a winner needs ${FEWEST_CASES} cases, not ${cases}.`
  }
  if (kind === 'cannot-tell') return wordCannotTell(verdict, leads)
  const { rival, paired } = leads[0]!
  const over = leads.length > 1 ? `the runner-up, ${rival}` : rival
  return `${leader} wins: ${formatDifference(paired!.diff)} over ${over} (${phraseP(paired!.p)}).`
}

function wordCannotTell({ leader, contenders, behind, cheapest, mde, cases }: Facts, leads: readonly Lead[]): string {
  const open = leads.filter((lead) => !lead.stands)
  const unpaired = open.filter((lead) => !lead.paired).map((lead) => lead.rival)
  const isDownToErrors = open.every((lead) => lead.isSignificant)
  const isEveryPrompt = behind.length === 0 && contenders.length > 2
  const among = isEveryPrompt ? `which of the ${contenders.length} prompts is best` : `between ${listed(contenders)}`
  return sentences(
    `Cannot tell ${among}.`,
    isDownToErrors && `${leader} leads, but not if errors count against it.`,
    unpaired.length > 0 && `No case has a score for both ${leader} and ${listed(unpaired)}.`,
    behind.length > 0 && `Clearly behind: ${listed(behind)}.`,
    cheapest !== null && `Cheapest${behind.length > 0 ? ' of the rest' : ''}: ${cheapest}.`,
    cases < FEWEST_CASES
      ? `With ${counted(cases, 'case')} no winner is possible; it takes ${FEWEST_CASES}.`
      : !isDownToErrors && mde !== null && `Smallest reliably detectable difference: ${formatScore(mde)}.`,
  )
}
