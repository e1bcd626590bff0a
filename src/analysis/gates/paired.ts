import { UserError } from '../../core/errors.js'
import { bootstrap } from '../../stats/bootstrap.js'
import { compare, type Comparison } from '../../stats/compare.js'
import { countPaired, differences, pairCases } from '../../stats/matrix.js'
import type { EvalPlan, PlannedPair } from '../../core/plan.js'
import { checkNumber, decided, despiteErrors, onWholeData, undecided, unproven, type GateResult } from './result.js'
import { choiceSample, countChoices, duelOf, whyUnjudged } from '../judges/pairwise.js'
import { extremes, FEWEST_CASES, LEVEL, ROUNDING, type Sample } from '../cells/sample.js'
import type { Matrix } from '../../stats/matrix.js'
import { selectBoth, type Selected, type Selection } from './selection.js'
import { counted, formatCount, formatDifference, formatPercent, formatScore, phraseP, sentences } from '../wording.js'

const MOST_CASES = 100_000

/** The pair rule: better on cases like these, at p ≤ 0.05. */
export function beats(selection: Selection, other: Selection): GateResult {
  return onWholeData(
    selection.data,
    () => selectBoth(selection, other),
    (own, rival) => {
      const cases = countPaired(own.sample.scores, rival.sample.scores)
      return decidePaired(own, rival, selection.data.plan.seed, ({ diff, p, mde }) => {
        const found = `${formatDifference(diff)} (${phraseP(p)})`
        if (p <= LEVEL)
          return decided(diff.mean > 0, `${own.name} ${diff.mean > 0 ? 'beats' : 'loses to'} ${rival.name}: ${found}.`)
        return unproven(
          `Cannot tell whether ${own.name} beats ${rival.name}: ${found}. ${reach(cases, formatScore(mde))}`,
        )
      })
    },
  )
}

/** Passes when the whole interval of the difference is at or above −margin. */
export function noWorseThan(selection: Selection, other: Selection, options: { margin: number }): GateResult {
  const margin = options?.margin
  checkNumber('`margin`', margin, 1)
  const { seed } = selection.data.plan
  return onWholeData(
    selection.data,
    () => selectBoth(selection, other),
    (own, rival) => {
      const result = decidePaired(own, rival, seed, ({ diff }) => {
        const found = `the difference is ${formatDifference(diff)}`
        if (diff.low >= -margin - ROUNDING)
          return decided(true, `${own.name} is no worse than ${rival.name}, within ${margin}: ${found}.`)
        if (diff.high < -margin)
          return decided(false, `${own.name} is worse than ${rival.name} by more than ${margin}: ${found}.`)
        return unproven(`Cannot tell whether ${own.name} is within ${margin} of ${rival.name}: ${found}.`)
      })
      if (result.status !== 'failed') return result
      return {
        ...result,
        reason: sentences(result.reason, wordCasesNeeded(own.sample.scores, rival.sample.scores, margin, seed)),
      }
    },
  )
}

/** The pair rule on a pairwise judge's win rates. */
export function preferredTo(selection: Selection, other: Selection, { judge }: { judge?: string } = {}): GateResult {
  const { data } = selection
  return onWholeData(
    data,
    () => selectBoth(selection, other),
    (own, rival) => {
      const pair = findPair(data.plan, selection, other, judge)
      const isA = pair.a === selection.prompt
      const duel = isA ? duelOf(data, pair, own.cell, rival.cell) : duelOf(data, pair, rival.cell, own.cell)
      const choices = duel.choices.map((row, index) => {
        const testCase = data.plan.cases[index]!
        return own.includes(testCase) && rival.includes(testCase) ? row : []
      })
      const counts = countChoices(choices)
      const unjudged = whyUnjudged(counts, pair.off)
      if (unjudged !== null) return undecided(unjudged)

      const [wins, losses] = [choiceSample(choices, isA ? 'a' : 'b'), choiceSample(choices, isA ? 'b' : 'a')]
      const cases = countPaired(wins.scores, losses.scores)
      if (cases === 0) return undecided(`The judge ${pair.judge} gave no usable verdict.`)
      const [won, lost] = isA ? [counts.aWins, counts.bWins] : [counts.bWins, counts.aWins]
      const tally = `${own.name} won ${formatCount(won)}, tied ${formatCount(counts.ties)} and lost ${formatCount(lost)}`
      return atEveryExtreme(wins, losses, wins.errors, data.plan.seed, ({ diff, p, mde }) => {
        const found = `${tally} (${phraseP(p)})`
        const [ahead, behind] = diff.mean > 0 ? [own, rival] : [rival, own]
        if (p <= LEVEL)
          return decided(diff.mean > 0, `The judge ${pair.judge} prefers ${ahead.name} to ${behind.name}: ${found}.`)
        return unproven(
          `Cannot tell whether the judge ${pair.judge} prefers ${own.name} to ${rival.name}: ${found}. ${reach(cases, formatPercent(mde))}`,
        )
      })
    },
  )
}

type Decide = (ownLessRival: Comparison) => GateResult

function decidePaired(own: Selected, rival: Selected, seed: number, decide: Decide): GateResult {
  if (countPaired(own.sample.scores, rival.sample.scores) === 0) {
    return undecided(`No case has a score for both ${own.name} and ${rival.name}.`)
  }
  const result = atEveryExtreme(own.sample, rival.sample, own.sample.errors + rival.sample.errors, seed, decide)
  return {
    ...result,
    reason: sentences(result.reason, (own.cell.partial || rival.cell.partial) && 'The scores are partial.'),
  }
}

function atEveryExtreme(own: Sample, rival: Sample, errors: number, seed: number, decide: Decide): GateResult {
  const on = ([mine, theirs]: [Matrix, Matrix]): GateResult => decide(compare(theirs, mine, { seed }))
  return despiteErrors(on([own.scores, rival.scores]), extremes(own, rival).map(on), errors)
}

function reach(cases: number, mde: string): string {
  return cases < FEWEST_CASES
    ? `It takes at least ${FEWEST_CASES} cases, not ${cases}.`
    : `The smallest difference that ${counted(cases, 'case')} could show is about ${mde}.`
}

/** Stretches the observed differences over more and more cases, until their interval clears the margin. */
function wordCasesNeeded(own: Matrix, rival: Matrix, margin: number, seed: number): string {
  const gaps = differences(pairCases(rival, own))
  const clears = (cases: number): boolean => {
    const stretched = Array.from(
      { length: cases },
      (_, index) => gaps[Math.floor(((index + 0.5) * gaps.length) / cases)]!,
    )
    return bootstrap(stretched, 'difference', seed).interval.low >= -margin
  }
  let [few, enough] = [gaps.length, 2 * gaps.length]
  for (; !clears(enough); [few, enough] = [enough, 2 * enough]) {
    if (enough > MOST_CASES) return 'At this difference, no practical number of cases would meet the margin.'
  }
  while (enough - few > Math.max(1, few / 50)) {
    const middle = Math.floor((few + enough) / 2)
    if (clears(middle)) enough = middle
    else few = middle
  }
  return `With scores like these, this margin needs about ${counted(enough, 'case')}, not ${formatCount(gaps.length)}.`
}

function findPair({ pairs }: EvalPlan, own: Selection, other: Selection, judge: string | undefined): PlannedPair {
  if (own.model !== other.model)
    throw new UserError('A pairwise judge compares two prompts on one model, not across models.')
  if ((own.criterion ?? other.criterion) !== undefined) {
    throw new UserError('A pairwise judge compares whole replies, so its results cannot be narrowed to a criterion.')
  }
  const between = `${own.prompt} and ${other.prompt}`
  const found = pairs
    .filter(({ a, b }) => (a === own.prompt && b === other.prompt) || (b === own.prompt && a === other.prompt))
    .filter((pair) => judge === undefined || pair.judge === judge)
  const judges = [...new Set(found.map((pair) => pair.judge))]
  if (judges.length > 1)
    throw new UserError(`Several judges compare ${between}. Name one with { judge }: ${judges.join(', ')}.`)
  if (found[0]) return found[0]
  const known = pairs.map((pair) => `${pair.a} and ${pair.b} (${pair.judge})`)
  const hint = known.length > 0 ? `The eval's pairs are: ${known.join('; ')}.` : 'The eval has no pairwise judge.'
  throw new UserError(`No pairwise judge${judge === undefined ? '' : ` named "${judge}"`} compares ${between}. ${hint}`)
}
