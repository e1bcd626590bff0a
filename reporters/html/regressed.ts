import type { EvalSummary } from '../../src/analysis/summary.js'

/** The cases that the analysis found to have fallen in one cell, each with its score in the baseline. */
export function regressedCases(
  { regressions }: EvalSummary,
  cell: { prompt: string; model: string },
): Map<string, number> {
  const change = regressions.find(({ prompt, model }) => prompt === cell.prompt && model === cell.model)?.change
  return new Map([
    ...(change?.collapsedCases ?? []).map((id) => [id, 1] as const),
    ...(change?.regressedCases ?? []).map(({ id, before }) => [id, before] as const),
  ])
}
