import type { EvalSummary, Regression } from '../../src/analysis/summary.js'

/** A case's score moves by less than this from noise alone, and in a graded eval nearly every case does. */
export const NOTABLE = 0.25 - 1e-9

interface Cell {
  prompt: string
  model: string
}

/** The cells that fell against the baseline, whether that blocks the run or was accepted. */
export function fallenCells({ regressions }: EvalSummary): Regression[] {
  return regressions.filter(
    ({ status, accepted, change }) => (status === 'failed' || accepted) && (change?.regressedCases.length ?? 0) > 0,
  )
}

export function changeOf({ regressions }: EvalSummary, cell: Cell): Regression['change'] {
  return regressions.find(({ prompt, model }) => prompt === cell.prompt && model === cell.model)?.change ?? null
}

/** The cases of one cell whose fall matters, each with its score in the baseline. */
export function regressedCases(summary: EvalSummary, cell: Cell): Map<string, number> {
  const change = changeOf(summary, cell)
  if (!change) return new Map()
  const broken = new Set(change.collapsedCases)
  const hasFallen = fallenCells(summary).some((one) => one.change === change)
  return new Map(
    change.regressedCases
      .filter(({ id, before, after }) => broken.has(id) || (hasFallen && before - after >= NOTABLE))
      .map(({ id, before }) => [id, before]),
  )
}
