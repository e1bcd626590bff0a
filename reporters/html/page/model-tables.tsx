import type { VNode } from 'preact'
import type { EvalView } from '../data.js'
import { DataTable, ModelName } from './parts.js'

interface Props {
  view: EvalView
  name: keyof EvalView['modelTables'][number]
  label: string
}

export function ModelTables({ view: { summary, modelTables }, name, label }: Props): VNode {
  const groups = summary.verdicts.map(({ model }, index) => ({
    title: <ModelName summary={summary} model={model} />,
    table: modelTables[index]![name],
  }))
  return <DataTable label={label} groups={groups.filter(({ table }) => table.rows.length > 0)} />
}
