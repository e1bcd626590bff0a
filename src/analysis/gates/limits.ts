import { hasValues } from '../../stats/matrix.js'
import { percentile as percentileOf } from '../../stats/percentile.js'
import { sumOf } from '../../core/collections.js'
import {
  checkChoice,
  checkNumber,
  decided,
  despiteErrors,
  onWholeData,
  undecided,
  unproven,
  type GateResult,
} from './result.js'
import { latenciesOf, measuresOf, repliesOf } from '../cells/measures.js'
import type { Rows } from '../../stats/matrix.js'
import { ROUNDING } from '../../stats/moments.js'
import { select, type Selection } from './selection.js'
import { formatCost, formatInterval, formatLatency, sentences } from '../wording.js'

/** On the mean, or with `on: 'low'` on the lower end of its interval, which asks for proof. */
export function scoreAtLeast(
  selection: Selection,
  least: number,
  { on = 'mean' }: { on?: 'mean' | 'low' } = {},
): GateResult {
  checkNumber('The score to reach', least, 1)
  checkChoice('`on`', on, ['mean', 'low'])
  return onWholeData(
    selection.data,
    () => [select(selection)],
    ({ name, cell, sample, statistic }) => {
      if (!hasValues(sample.scores)) return undecided(`No reply of ${name} has a score.`)
      const decide = (scores: Rows<unknown>): GateResult => {
        const score = statistic.interval(scores)
        const says = (finding: string): string =>
          sentences(`${name} scores ${formatInterval(score)}, ${finding}.`, cell.partial && 'The scores are partial.')
        if (score[on] >= least - ROUNDING)
          return decided(true, says(`${on === 'low' ? 'surely ' : ''}at least ${least}`))
        if (on === 'mean' || score.high < least) return decided(false, says(`below ${least}`))
        return unproven(`Cannot tell: ${says(`and the interval reaches below ${least}`)} More cases would narrow it.`)
      }
      const atExtremes = sample.errors > 0 ? [sample.worst, sample.best].map(decide) : []
      return despiteErrors(decide(sample.scores), atExtremes, sample.errors)
    },
  )
}

/** At list price, whether or not the replies came from the cache. */
export function costAtMost(
  selection: Selection,
  usd: number,
  { per = 'trial' }: { per?: 'trial' | 'total' } = {},
): GateResult {
  checkNumber('The cost limit in dollars', usd)
  checkChoice('`per`', per, ['trial', 'total'])
  return onWholeData(
    selection.data,
    () => [select(selection)],
    ({ name, rows }) => {
      const replies = repliesOf(rows)
      if (replies.length === 0) return undecided(`${name} has no replies.`)
      const cost = measuresOf(replies)[per === 'trial' ? 'costPerTrialUsd' : 'costUsd']
      if (cost === null) {
        return unproven(
          `Cannot tell what ${name} costs: the price or token usage of ${selection.model} is unknown. Give the model a \`price\`.`,
        )
      }
      const holds = cost <= usd * (1 + ROUNDING)
      return decided(
        holds,
        `${name} costs ${formatCost(cost)} ${per === 'trial' ? 'a trial' : 'in all'}, ${holds ? 'within' : 'over'} ${formatCost(usd)}.`,
      )
    },
  )
}

/** A trial that got no reply may have timed out, so the result has to hold whether it was instant or endless. */
export function respondsWithin(
  selection: Selection,
  ms: number,
  { percentile = 95 }: { percentile?: number } = {},
): GateResult {
  checkNumber('The latency limit in milliseconds', ms)
  checkNumber('`percentile`', percentile, 100)
  return onWholeData(
    selection.data,
    () => [select(selection)],
    ({ name, rows }) => {
      const replies = repliesOf(rows)
      if (replies.length === 0) return undecided(`${name} has no replies.`)
      const latencies = latenciesOf(replies)
      if (latencies.length < replies.length) {
        return unproven(
          `Cannot tell how fast ${name} responds: ${selection.model} gave replies without a latency, as a recording does.`,
        )
      }
      const decide = (values: number[]): GateResult => {
        const latency = percentileOf(values, percentile)!
        const holds = latency <= ms
        return decided(
          holds,
          `${name} has a p${percentile} latency of ${formatLatency(latency)}, ${holds ? 'within' : 'over'} ${formatLatency(ms)}.`,
        )
      }
      const lost = sumOf(rows, (row) => row.trials.length) - replies.length
      const extremes = lost > 0 ? [0, Number.MAX_SAFE_INTEGER] : []
      const atExtremes = extremes.map((latency) => decide(latencies.concat(Array<number>(lost).fill(latency))))
      return despiteErrors(decide(latencies), atExtremes, lost, 'fast or as slow')
    },
  )
}
