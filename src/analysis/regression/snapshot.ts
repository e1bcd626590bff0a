import type { Baseline, BaselineCase, BaselineCell } from '../../core/baseline.js'
import { byText } from '../../core/collections.js'
import { FORMAT_VERSIONS } from '../../core/format.js'
import { hash } from '../../core/hash.js'
import type { EvalPlan } from '../../core/plan.js'
import type { EvalData } from '../../core/run-data.js'
import type { CaseScores, CellScores, EvalScores } from '../cells/scores.js'

export const NO_REPLY = '-'

/** The run as a baseline. Cells of models that were not meant to run are carried over from the last one. */
export function toBaseline(data: EvalData, scores: EvalScores): Baseline {
  const { plan } = data
  const earlier = (data.baseline?.accepted ?? data.baseline?.baseline)?.cells ?? []
  const recorded = scores.cells.map((cell): BaselineCell => {
    const isOwnModel = !plan.modelsReplaced || earlier.some(({ model, optional }) => model === cell.model && !optional)
    return { ...snapshot(plan, cell), ...(isOwnModel ? {} : { optional: true }) }
  })
  const cells = [...recorded, ...earlier.filter((cell) => sitsOut(plan, cell))]
  cells.sort((a, b) => byText(a.model, b.model) || byText(a.prompt, b.prompt))
  return { formatVersion: FORMAT_VERSIONS.baseline, eval: plan.name, file: plan.file, cells }
}

/** Whether a baseline's cell is absent from the run only because of MODELS, now or when it was recorded. */
export function sitsOut(plan: EvalPlan, cell: BaselineCell): boolean {
  return (plan.modelsReplaced || cell.optional === true) && !plan.models.some(({ name }) => name === cell.model)
}

/** A cell as a baseline holds it. The gate compares two of these, so both sides are rounded alike. */
export function snapshot(plan: EvalPlan, cell: CellScores): BaselineCell {
  const { id, endpoint, settings } = plan.models.find(({ name }) => name === cell.model)!
  const criteria = cell.criteria
    .map(({ name, weight, skippedCases }, index) => ({ name, weight, index, skipped: new Set(skippedCases) }))
    .sort((a, b) => byText(a.name, b.name))
  const snapshotCase = (row: CaseScores): BaselineCase => {
    const applying = criteria.filter(({ skipped }) => !skipped.has(row.case.id))
    return {
      id: row.case.id,
      scores: Object.fromEntries(applying.map(({ name, index }) => [name, scoresOf(row, index)])),
      hash: row.case.hash.slice(0, 12),
      request: row.trials.find((trial) => trial.reply)?.reply?.requestHash.slice(0, 8) ?? null,
      replies: row.trials.map((trial) => trial.reply?.hash.slice(0, 6) ?? NO_REPLY).join(' '),
    }
  }
  return {
    prompt: cell.prompt,
    model: cell.model,
    settings: hash({ id, endpoint, settings }).slice(0, 12),
    weights: Object.fromEntries(criteria.map(({ name, weight }) => [name, weight])),
    cases: cell.cases.map(snapshotCase).sort((a, b) => byText(a.id, b.id)),
  }
}

function scoresOf(row: CaseScores, criterion: number): (number | null)[] {
  return row.trials.map((trial) => {
    const result = trial.criteria[criterion]
    return result?.state === 'scored' ? Math.round(result.score * 1e4) / 1e4 : null
  })
}
