import type { EvalScores } from '../cells/scores.js'

/** Why a run cannot become the baseline: later runs would be held to less than the whole eval. */
export function whyNoBaseline({ plan, cells }: EvalScores): string | undefined {
  if (plan.shard) return 'a shard holds only some cases. Use `promptbench merge -u`.'
  if (plan.filter !== null) return `the run was filtered (${plan.filter}).`
  for (const cell of cells) {
    const trials = cell.cases.flatMap((row) => row.trials)
    const count = (state: string): number => trials.filter((trial) => trial.state === state).length
    const where = `${cell.prompt} on ${cell.model}`
    if (count('not-run') > 0) return `the run is incomplete: ${count('not-run')} trials of ${where} have not run.`
    if (count('pending') > 0) return `${count('pending')} trials of ${where} are waiting for labels.`
    if (count('error') / trials.length > plan.maxErrorRate) return `${count('error')} trials of ${where} erred.`
    if (trials.some((trial) => trial.criteria.some((result) => result?.state === 'unjudged'))) {
      return 'judges were off (NO_JUDGE), so the scores are partial.'
    }
  }
  return undefined
}
