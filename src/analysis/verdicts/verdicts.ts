import { isSameCell } from '../../core/round.js'
import type { EvalData } from '../../core/run-data.js'
import { type AnalyzedCell, contestants } from '../cells/cell.js'
import { decideAb } from '../edits/ab-verdict.js'
import type { CriterionSummary, EvalSummary } from '../summary.js'
import { compareModels, comparePrompts } from './comparisons.js'
import { entrantsOf } from './entrants.js'
import { acrossModels, paretoFrontier } from './frontier.js'
import { finishedRounds, summarizeRace } from './race.js'
import { recommend } from './recommendation.js'
import { Standings } from './standings.js'
import { decideVerdict } from './verdict.js'

type Verdicts = Pick<
  EvalSummary,
  | 'cells'
  | 'recommendation'
  | 'comparisons'
  | 'modelComparisons'
  | 'verdicts'
  | 'ab'
  | 'acrossModels'
  | 'pareto'
  | 'race'
>

/** All that an eval concludes by holding its cells against each other. */
export function decideVerdicts(data: EvalData, analyzed: AnalyzedCell[], criteria: CriterionSummary[]): Verdicts {
  const { plan } = data
  const entrants = entrantsOf(plan, finishedRounds(data), contestants(analyzed))
  const all = entrants.length > 0 ? new Standings(entrants) : undefined
  const contests = plan.models.flatMap((model) => {
    const own = entrants.filter((one) => one.model === model.name)
    if (own.length === 0) return []
    const standings = own.length === entrants.length ? all! : new Standings(own, all?.winner)
    return {
      comparisons: comparePrompts(plan, own, standings),
      verdict: decideVerdict({ plan, model, standings, criteria }),
    }
  })
  const decided = decideAb(plan, analyzed, {
    comparisons: contests.flatMap(({ comparisons }) => comparisons),
    verdicts: contests.map(({ verdict }) => verdict),
  })
  const cells = analyzed.map(({ summary }) => {
    const stage = entrants.find((one) => isSameCell(one, summary) && one.isDropped && !one.isWhole)?.stage
    return stage ? { ...summary, dropped: { cases: stage.cases, trials: stage.trials } } : summary
  })
  const rivals = cells.filter(({ isVariant }) => !isVariant)
  return {
    recommendation: all ? recommend(plan, all, decided.verdicts) : null,
    cells,
    ...decided,
    modelComparisons: compareModels(plan, entrants, all?.winner),
    acrossModels: acrossModels(rivals, decided.verdicts),
    pareto: paretoFrontier(rivals.filter(({ dropped }) => !dropped)),
    race: summarizeRace(data, entrants),
  }
}
