import { groupBy } from '../../src/core/collections.js'
import type { Decision, EvalSummary, Summary } from '../../src/analysis/summary.js'
import { describeErrors, listed, modelTitle } from './format.js'

/** One line of a report's opening list, in plain text. */
export interface Finding {
  mark: Decision | 'warning' | 'note'
  title?: string
  text: string
}

export function runFindings({ problems, stopped, warnings }: Summary): Finding[] {
  return [
    ...problems.map((text): Finding => ({ mark: 'failed', text })),
    ...[...(stopped === null ? [] : [stopped]), ...warnings].map((text): Finding => ({ mark: 'warning', text })),
  ]
}

/** The status that this eval's reasons give the run. */
export function evalStatus({ reasons }: Summary, { name }: EvalSummary): Summary['status'] {
  return reasons.find((reason) => reason.eval === name)?.status ?? 'passed'
}

const URGENCY: Finding['mark'][] = ['failed', 'undecided', 'warning', 'passed', 'note']

/** All that can fail an eval: gates, the baseline, required criteria and errors. Failures first. */
export function gateFindings({ reasons }: Summary, summary: EvalSummary): Finding[] {
  const gates = summary.gates.map(({ name, model, status, reason }): Finding => ({
    mark: status,
    title: `${name} · ${modelTitle(summary, model)}`,
    text: reason,
  }))
  const others = reasons
    .filter((reason) => reason.eval === summary.name && (reason.kind === 'required' || reason.kind === 'errors'))
    .map(({ message }): Finding => ({ mark: 'failed', text: message }))
  return [...gates, ...baselineFindings(summary), ...others].sort(
    (a, b) => URGENCY.indexOf(a.mark) - URGENCY.indexOf(b.mark),
  )
}

export function caveatFindings(summary: EvalSummary): Finding[] {
  const said = (level: 'warning' | 'note'): string[] =>
    summary.caveats.filter((caveat) => caveat.level === level).map(({ message }) => message)
  return [
    ...[...said('warning'), ...describeErrors(summary), ...summary.warnings].map((text): Finding => ({
      mark: 'warning',
      text,
    })),
    ...said('note').map((text): Finding => ({ mark: 'note', text })),
  ]
}

export function pairwiseFindings(summary: EvalSummary): Finding[] {
  return summary.pairwise.map(({ judge, simulated, model, reason }) => ({
    mark: 'note',
    title: `Judge ${judge}${simulated ? ' (simulated)' : ''} · ${modelTitle(summary, model)}`,
    text: reason,
  }))
}

function baselineFindings(summary: EvalSummary): Finding[] {
  const alike = groupBy(summary.regressions, ({ status, reason }) => `${status}\0${reason}`)
  return [...alike.values()].map((group) => {
    const { status, accepted, reason, warnings } = group[0]!
    const cells = group.map(({ prompt, model }) => `${prompt} on ${modelTitle(summary, model)}`)
    const isAll = group.length > 1 && group.length === summary.regressions.length
    return {
      mark: status === 'passed' && (accepted || warnings.length > 0) ? 'warning' : status,
      title: `Baseline · ${isAll ? 'all cells' : listed(cells, 3)}`,
      text: reason,
    }
  })
}
