import type { EvalSummary } from '../../src/analysis/summary.js'

/** What to call a case: its id, or the start of its input when it was given none. */
export function caseTitle({ cases }: Pick<EvalSummary, 'cases'>, id: string): string {
  return cases.find((one) => one.id === id)?.title ?? id
}
