import type { RunData } from '../store/run-data.js'
import { sortedUnique, sumOf } from './collections.js'
import { exceedsErrorRate, whyNotRun, whyPending } from './completeness.js'
import { whyUnjudged } from './pairwise.js'
import type { EvalSummary, StatusReason, Summary } from './summary.js'
import { counted, formatCount, listed } from './wording.js'

type Draft = [kind: StatusReason['kind'], message: string | null]

const FAILING: StatusReason['kind'][] = ['problem', 'gate', 'regression', 'required', 'errors']

export function statusOf(run: RunData, evals: readonly EvalSummary[]): Pick<Summary, 'status' | 'reasons'> {
  const ofRun = [
    ...sortedUnique(run.problems).map((message): Draft => ['problem', message]),
    ['stopped', run.stopped] as Draft,
  ]
  const all = [
    ...toReasons(null, ofRun),
    ...evals.flatMap((one) => toReasons(one.name, [...failuresOf(one), ...gapsOf(one)])),
  ]
  const reasons = [
    ...all.filter(({ status }) => status === 'failed'),
    ...all.filter(({ status }) => status !== 'failed'),
  ]
  return { status: reasons[0]?.status ?? 'passed', reasons }
}

/**
 * Waiting for labels or running a few cases is ordinary work at a desk, but CI must not pass on an open question.
 * The `unpaid` evals were not asked for, so what they leave open counts as skipped.
 */
export function exitsNonZero(summary: Summary, { ci, unpaid }: { ci: boolean; unpaid?: ReadonlySet<string> }): boolean {
  const isShard = (name: string | null): boolean => summary.evals.some((one) => one.name === name && one.shard)
  return summary.reasons.some(({ kind, status, eval: name }) => {
    if (status === 'incomplete' && name !== null && unpaid?.has(name)) return false
    return kind === 'undecided' ? ci && !isShard(name) : kind !== 'pending'
  })
}

function toReasons(name: string | null, drafts: Draft[]): StatusReason[] {
  return drafts.flatMap(([kind, message]) =>
    message === null ? [] : { kind, status: FAILING.includes(kind) ? 'failed' : 'incomplete', eval: name, message },
  )
}

function failuresOf({ gates, regressions, cells, pairwiseJudges, maxErrorRate, shard }: EvalSummary): Draft[] {
  const allowed = `maxErrorRate is ${maxErrorRate}`
  return [
    ...gates
      .filter(({ status }) => status === 'failed')
      .map(({ name, model, reason }): Draft => ['gate', `The gate "${name}" failed on ${model}: ${reason}`]),
    ...regressions
      .filter(({ status }) => status === 'failed')
      .map(({ prompt, model, reason }): Draft => [
        'regression',
        `${prompt} on ${model} fails against the baseline: ${reason}`,
      ]),
    ...cells.flatMap(({ prompt, model, requiredFailures }) =>
      requiredFailures.map(({ criterion, count, cases, reason }): Draft => [
        'required',
        `${prompt} on ${model} failed the required criterion "${criterion}" in ${counted(count, 'trial')} (${listed(cases, 4)})${reason ? `: ${reason}` : '.'}`,
      ]),
    ),
    ...cells
      .filter((cell) => cell.tooManyErrors)
      .map(({ prompt, model, trials }): Draft => [
        'errors',
        `${formatCount(trials.errors)} of ${counted(trials.planned, 'trial')} of ${prompt} on ${model} erred; ${allowed}.`,
      ]),
    ...pairwiseJudges
      .filter(({ errors, pairs }) => exceedsErrorRate(errors, errors + pairs, { maxErrorRate, shard }))
      .map(({ judge, errors, pairs, firstError }): Draft => [
        'errors',
        `The judge ${judge} gave no usable verdict on ${formatCount(errors)} of ${counted(errors + pairs, 'pair')}; ${allowed}.${firstError ? ` First: ${firstError}` : ''}`,
      ]),
  ]
}

function gapsOf({ gates, regressions, cells, pairwise }: EvalSummary): Draft[] {
  const missing = sumOf(pairwise, ({ counts, off }) => (off ? 0 : counts.missing))
  const counts = cells.map((cell) => cell.trials)
  return [
    ['not-run', whyNotRun(counts) ?? whyUnjudged({ missing })],
    ['pending', whyPending(counts)],
    ...gates
      .filter(({ status }) => status === 'undecided')
      .map(({ name, model, reason }): Draft => ['undecided', `The gate "${name}" is undecided on ${model}: ${reason}`]),
    ...regressions
      .filter(({ status }) => status === 'undecided')
      .map(({ prompt, model, reason }): Draft => [
        'undecided',
        `${prompt} on ${model} is undecided against the baseline: ${reason}`,
      ]),
  ]
}
