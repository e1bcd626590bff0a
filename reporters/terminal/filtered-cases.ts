import { filtersCases } from '../../src/analysis/digest/digest.js'
import type { EvalData, RunData } from '../../src/core/run-data.js'
import { Evidence } from '../../src/store/evidence.js'
import { caseDetails } from '../view/case.js'
import { renderCases } from './case.js'
import type { TerminalOptions } from './page.js'

const FEW_CASES = 3

/** Whoever narrows a run to a few cases wants to read them. Nothing for any other run. */
export function renderFilteredCases(dir: string, run: RunData, options: TerminalOptions): string {
  const picked = [...run.evals.values()].flatMap((data) => pickedRows(data).map((row) => ({ data, row })))
  if (picked.length === 0 || picked.length > FEW_CASES) return ''
  const evidence = new Evidence(dir)
  return renderCases(
    picked.map(({ data, row }) => caseDetails(data, evidence, row)),
    options,
  )
}

function pickedRows({ plan }: EvalData): number[] {
  const { cases, selected, shard } = plan
  if (shard || !filtersCases(plan)) return []
  const ids = selected && new Set(selected.map(([, , id]) => id))
  return cases.flatMap(({ id }, row) => (!ids || ids.has(id) ? row : []))
}
