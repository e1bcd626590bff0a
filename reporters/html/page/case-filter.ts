import type { CaseSummary } from '../../../src/analysis/summary.js'
import type { EvalView, ReportData, ShownTrial, TextId } from '../data.js'
import { regressedCases } from '../regressed.js'
import type { HeatColumn } from './heat.js'

/** One case in one cell. */
export interface Tile extends CaseSummary {
  trials: ShownTrial[]
  /** Its score in the baseline, when it has fallen from that. */
  before: number | undefined
  isMatch: boolean
}

export interface CaseRow {
  id: string
  tiles: Tile[]
}

/** `outcome` and `order` are indexes into the lists below. */
export interface CaseFilter {
  query: string
  tag: string | undefined
  outcome: number
  order: number
}

const some =
  (test: (trial: ShownTrial) => boolean) =>
  (tile: Omit<Tile, 'isMatch'>): boolean =>
    tile.trials.some(test)
const passes = ({ state, total }: ShownTrial): boolean => state === 'scored' && total !== null && total > 1 - 1e-9

export const OUTCOMES: [title: string, test: (tile: Omit<Tile, 'isMatch'>) => boolean][] = [
  ['Any', () => true],
  ['Failed', some((trial) => trial.total !== null && trial.total <= 1 - 1e-9)],
  ['Passed', ({ trials }) => trials.length > 0 && trials.every(passes)],
  ['Flaky', ({ flaky }) => flaky],
  ['Regressed', ({ before }) => before !== undefined],
  ['Erred', some(({ state }) => state === 'error')],
  ['Pending', some(({ state }) => state === 'pending' || state === 'not-run')],
  ['Refused', some(({ outcome }) => outcome === 'refused')],
  ['Cut off', some(({ outcome }) => outcome === 'truncated')],
  ['Filtered', some(({ outcome }) => outcome === 'filtered')],
]

export const ORDERS: [title: string, rank: (means: number[]) => number][] = [
  ['Lowest first', (means) => (means.length === 0 ? -1 : means.reduce((a, b) => a + b) / means.length)],
  ['Widest gap first', (means) => (means.length === 0 ? 0 : Math.min(...means) - Math.max(...means))],
  ['As in the dataset', () => 0],
]

export function tagsOf({ category, tags }: EvalView['summary']['cases'][number]): string[] {
  return [...new Set(category === null ? tags : [category, ...tags])]
}

/** The cases with at least one tile that matches. */
export function filterCases(report: ReportData, view: EvalView, columns: HeatColumn[], filter: CaseFilter): CaseRow[] {
  const { summary } = view
  const query = filter.query.trim().toLowerCase()
  const holds = textSearch(report, query)
  const hasOutcome = OUTCOMES[filter.outcome]![1]
  const rank = ORDERS[filter.order]![1]
  const fallen = columns.map(({ cell }) => regressedCases(summary, cell))
  const says = ({ detail }: ShownTrial): boolean =>
    detail !== undefined &&
    (holds(detail.text) ||
      holds(detail.error) ||
      detail.results.some((id) => holds(report.results[id]!.reason)) ||
      (detail.transcript ?? []).some(({ text }) => holds(text)))

  const rows = summary.cases.flatMap((testCase, row) => {
    const { id } = testCase
    if (filter.tag !== undefined && !tagsOf(testCase).includes(filter.tag)) return []
    const isFound =
      id.toLowerCase().includes(query) || holds(view.cases[row]?.input) || holds(view.cases[row]?.expected)
    const tiles = columns.map(({ cell, index }, column): Tile => {
      const tile = { ...cell.cases[row]!, trials: view.trials[index]![row]!, before: fallen[column]!.get(id) }
      return Object.assign(tile, { isMatch: hasOutcome(tile) && (isFound || tile.trials.some(says)) })
    })
    return tiles.some(({ isMatch }) => isMatch)
      ? { id, tiles, rank: rank(tiles.flatMap(({ mean }) => mean ?? [])) }
      : []
  })
  return rows.sort((a, b) => a.rank - b.rank)
}

/** Many trials share a text, which is searched once. */
function textSearch({ texts }: ReportData, query: string): (id: TextId | undefined) => boolean {
  const known: (boolean | undefined)[] = Array.from({ length: query === '' ? 0 : texts.length })
  return (id) => id !== undefined && (known[id] ??= texts[id]!.toLowerCase().includes(query))
}
