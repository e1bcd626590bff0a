import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { EvalSummary } from '../../../src/analysis/summary.js'
import { counted, formatScore } from '../../../src/analysis/wording.js'
import type { CaseRow, Tile } from './case-filter.js'
import { type HeatColumn, HeatHead, heatStyle, shortScore } from './heat.js'
import { modelLabel, useMore } from './parts.js'
import type { Route } from './route.js'

interface GridProps {
  summary: EvalSummary
  columns: HeatColumn[]
  rows: CaseRow[]
  show: (place: Route) => void
}

const MOVES: Record<string, [down: number, right: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
}

/** The whole grid is one stop for Tab, and the arrow keys move within it. */
export function CaseGrid({ summary, columns, rows, show }: GridProps): VNode {
  const [shown, more] = useMore(rows, 40)
  const [[lastRow, lastColumn], setCurrent] = useState<[number, number]>([0, 0])
  const [row, column] = [within(lastRow, shown), within(lastColumn, columns)]
  const move = (event: KeyboardEvent): void => {
    const step = MOVES[event.key]
    if (!step || event.altKey || event.metaKey) return
    event.preventDefault()
    const tiles = (event.target as HTMLElement).closest('tbody')!.querySelectorAll('button')
    tiles[within(row + step[0], shown) * columns.length + within(column + step[1], columns)]!.focus()
  }
  return (
    <>
      <div class="scroller">
        <table class="heat" role="grid" aria-label="Scores by case and prompt">
          <HeatHead summary={summary} columns={columns} title="Case" />
          <tbody onKeyDown={move}>
            {shown.map(({ id, tiles }, y) => (
              <tr key={id}>
                <th scope="row" onClick={() => show({ case: id, model: columns[0]!.cell.model })}>
                  <bdi>{id}</bdi>
                </th>
                {tiles.map((tile, x) => {
                  const { cell, isApart } = columns[x]!
                  const label = `${id}, ${cell.prompt} on ${modelLabel(summary, cell.model)}: ${describe(tile)}`
                  return (
                    <td class={isApart ? 'apart' : undefined}>
                      <button
                        class={tile.isMatch ? 'tile' : 'tile unmatched'}
                        style={heatStyle(tile.mean)}
                        title={label}
                        aria-label={label}
                        tabIndex={y === row && x === column ? 0 : -1}
                        onFocus={() => setCurrent([y, x])}
                        onClick={() => show({ case: id, model: cell.model, prompt: cell.prompt })}
                      >
                        <b class="before">{tile.before !== undefined && '▼'}</b>
                        {shortScore(tile.mean)}
                        <b
                          class={tile.errors > 0 ? 'after erred' : 'after'}
                        >{`${tile.flaky ? '≈' : ''}${tile.errors > 0 ? '!' : ''}`}</b>
                      </button>
                    </td>
                  )
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </>
  )
}

function within(index: number, items: unknown[]): number {
  return Math.max(0, Math.min(items.length - 1, index))
}

function describe({ mean, flaky, before, errors }: Tile): string {
  return [
    mean === null ? 'no score' : formatScore(mean),
    flaky && 'flaky',
    before !== undefined && `regressed from ${formatScore(before)}`,
    errors > 0 && counted(errors, 'error'),
  ]
    .filter(Boolean)
    .join(', ')
}
