import type { Baseline } from '../../core/baseline.js'
import type { Interval } from '../../stats/matrix.js'
import { ROUNDING } from '../../stats/moments.js'
import { wordRatio } from '../verdicts/wording.js'
import { counted, formatScore, formatShort, formatSigned, listed, sentences } from '../wording.js'
import type { Confirmation, Inquiry } from './confirmation.js'
import type { Match } from './match.js'
import type { Change, Regression } from './result.js'
import type { CellTest } from './tests.js'

const MOST_NAMED = 20
const MOST_DETAILED = 6

/** What was found in a cell that was compared. */
export function wordFinding(
  kind: Regression['kind'],
  match: Match,
  change: Change,
  inquiry: Inquiry | undefined,
): string {
  return sentences(
    wordSuccession(match, change),
    wordKind(kind, match, change, inquiry),
    inquiry && wordInquiry(inquiry, kind),
  )
}

function wordKind(kind: Regression['kind'], match: Match, change: Change, inquiry: Inquiry | undefined): string {
  const moved = `from ${formatScore(change.before)} to ${formatScore(change.after)} (${range(change.diff)} on these ${counted(change.cases, 'case')})`
  const broken = inquiry?.blocked?.case
  switch (kind) {
    case 'drop':
      return `The score fell ${moved}.`
    case 'collapse':
      return `${broken === undefined ? 'Some cases fell further than chance explains' : `The case ${broken} broke`}. ${change.diff.mean > ROUNDING ? 'The mean rose all the same,' : 'The score went'} ${moved}.`
    case 'drift':
      return `The requests are the baseline's, yet results are worse, which points to drift at the provider: the score went ${moved}.`
    case 'grading-changed':
      return `The grading changed: the replies are the baseline's, but ${quotedList(match.regraded.map(({ name }) => name))} scored them differently. The score went ${moved}.`
    case 'improved':
      return `The score improved ${moved}.`
    case 'not-measured':
      return `Not measured again: every reply came from the cache. The score went ${moved}. ${match.sameReplies ? 'PROMPTBENCH_FORCE=1 asks the model anew.' : blindSpot(change)}`
    case 'undecided':
      return `The result depends on whether the trials that erred count as 0 or as 1. Without them the score went ${moved}. Mend the errors and run again.`
    case 'unconfirmed':
      return `Looks worse, ${inquiry!.isLeftOff ? 'and was not checked further, since another cell blocks already' : 'but that is not confirmed'}: ${wordSuspects(inquiry!)}. The score went ${moved}.`
    default:
      return `No regression found: the score went ${moved}. ${blindSpot(change)}`
  }
}

/** `large → small: 0.91 → 0.88, five times cheaper.` */
function wordSuccession({ kinship, stored, current }: Match, { before, after }: Change): string | false {
  if (kinship === 'same') return false
  const axes = (['prompt', 'model'] as const).filter((axis) => stored[axis] !== current[axis])
  const [was, now] = [stored, current].map((cell) => axes.map((axis) => cell[axis]).join(' on '))
  if (kinship === 'renamed') return `Renamed from ${was}.`
  const [cost, oldCost] = [current.costPerTrialUsd, stored.costPerTrialUsd]
  const price = cost !== undefined && oldCost !== undefined && wordRatio(cost, oldCost, 'cost')
  return `${was} → ${now}: ${formatShort(before)} → ${formatShort(after)}${price ? `, ${price}` : ''}.`
}

function wordInquiry(inquiry: Inquiry, kind: Regression['kind']): string | false {
  const { method, why, fresh, blocked } = inquiry
  if (method === 'at-hand') {
    const suspects = wordSuspects(inquiry)
    return sentences(
      `Decided on the trials at hand, since ${why}.`,
      suspects && kind === 'held' && `Worth confirming: ${suspects}.`,
    )
  }
  if (method === 'extend') {
    const advice =
      'The old side cannot be asked again, so the new one got more trials. A baseline of 20 trials a case sharpens that.'
    return blocked ? `Confirmed on more trials of the new side.` : advice
  }
  if (!fresh) return false
  const again = `${counted(fresh.trials, 'fresh trial')} of each side, the old one scores ${formatShort(fresh.before)} and the new one ${formatShort(fresh.after)}`
  if (blocked) return `Confirmed: on ${again}.`
  return `On ${again}${kind === 'unconfirmed' ? '' : ', so what looked like a fall is chance or drift at the provider'}.`
}

function wordSuspects({ suspects: { cell, cases } }: Confirmation): string {
  const named =
    cases.length > 0 ? [`${cases.length > 1 ? 'the cases' : 'the case'} ${listed(cases, MOST_DETAILED)}`] : []
  return [...(cell ? ['the score as a whole'] : []), ...named].join(', and ')
}

/** Graders were mended since the release that wrote format 1, and only confirming tells that apart from a real change. */
export function wordUpgrade(kind: Regression['kind'], { formatVersion }: Baseline): string | false {
  return (
    formatVersion === 1 &&
    ['grading-changed', 'drift', 'drop', 'collapse'].includes(kind) &&
    'The baseline is from an earlier vitest-promptbench, so the upgrade may be the cause: some graders read replies better.'
  )
}

/** `source` is `ref:path` when the baseline came from git, where rewriting the branch's own is not enough. */
export function wordAdvice(kind: Regression['kind'], source: string): string | null {
  if (['held', 'not-measured', 'undecided', 'unconfirmed'].includes(kind)) return null
  if (kind === 'improved' || kind === 'new') return 'Run with -u to hold later changes to this level.'
  const when = kind === 'drift' ? 'To accept the new level' : 'If this is intended'
  const accept = source.includes(':')
    ? ` This run reads ${source}, so also set PROMPTBENCH_ACCEPT_BASELINE=1 for this change.`
    : ''
  return `${when}, record a new baseline with \`npx vitest run --project evals -u\` and commit it.${accept}`
}

export function wordWarnings(match: Match, change: Change, test: CellTest): string[] {
  const { otherCases: cases, otherCriteria: criteria } = match
  const wobbled = match.regraded.filter(({ byChance }) => byChance).map(({ name }) => name)
  const hasOneTrial = match.cases.every(
    ({ before, after }) => !before.replies.includes(' ') || !after.replies.includes(' '),
  )
  return [
    ...listing('Cases that went from all-pass to all-fail', change.collapsedCases),
    ...(test.collapseWarning
      ? [
          `Some cases fell further than chance explains, which only warns under onCollapse: 'warn': ${fallenCases(change)}.`,
        ]
      : []),
    ...(hasOneTrial ? ['With one trial a case the gate is nearly blind. Use 5 or more, in the baseline too.'] : []),
    ...listing('Cases removed since the baseline', cases.removed),
    ...listing('Criteria added since the baseline, not compared', criteria.added),
    ...listing("Criteria with a new weight, compared under the baseline's", criteria.reweighted),
    ...listing('Criteria left out on both sides, since judges are off', criteria.unjudged),
    ...listing("Criteria whose judge gave the baseline's replies other scores", wobbled),
  ]
}

export function quotedList(names: string[]): string {
  return listed(
    names.map((name) => `"${name}"`),
    MOST_NAMED,
  )
}

export function listing(title: string, names: string[]): string[] {
  return names.length > 0 ? [`${title}: ${listed(names, MOST_NAMED)}.`] : []
}

export function whatFell(change: Change): string {
  // Criteria that only wobbled would bury the ones that fell, unless there are no others.
  const clear = change.fallenCriteria.filter(({ diff }) => diff.high < 0)
  const criteria = (clear.length > 0 ? clear : change.fallenCriteria).map(
    ({ name, diff }) => `"${name}" (${range(diff)})`,
  )
  const cases = `Cases: ${fallenCases(change)}.`
  return criteria.length > 0 ? `Criteria: ${listed(criteria, MOST_DETAILED)}. ${cases}` : cases
}

function fallenCases({ regressedCases }: Change): string {
  return listed(
    regressedCases.map(({ id, before, after }) => `${id} (${formatScore(before)} → ${formatScore(after)})`),
    MOST_DETAILED,
  )
}

function blindSpot({ mde, trialsToHalve }: Change): string {
  const missed = mde >= 1 ? 'A drop of any size' : `A drop of less than ${formatScore(mde)}`
  return `${missed} could have been missed; ${trialsToHalve} trials a case, in the baseline too, would halve that.`
}

function range({ mean, low, high }: Interval): string {
  return `${formatSigned(mean)}, 95% interval ${formatSigned(low)} to ${formatSigned(high)}`
}
