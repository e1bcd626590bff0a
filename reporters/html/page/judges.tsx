import type { VNode } from 'preact'
import { CAPTIONS } from '../../view/captions.js'
import type { EvalView } from '../data.js'
import { Findings } from './overview.js'
import { DataTable, Figure } from './parts.js'

const FIGURES = [
  ['pairwise', 'Head to head'],
  ['bias', 'Bias by position and length'],
  ['agreement', 'Agreement with labels'],
  ['judged', 'Judged criteria'],
] as const

export function hasJudges({ tables }: EvalView): boolean {
  return FIGURES.some(([name]) => tables[name].rows.length > 0)
}

export function Judges({ view: { tables, pairwise } }: { view: EvalView }): VNode {
  return (
    <>
      {FIGURES.filter(([name]) => tables[name].rows.length > 0).map(([name, title]) => (
        <Figure title={title} caption={CAPTIONS[name]}>
          <DataTable label={title} groups={[{ table: tables[name] }]} />
          {name === 'pairwise' && <Findings findings={pairwise} />}
        </Figure>
      ))}
    </>
  )
}
