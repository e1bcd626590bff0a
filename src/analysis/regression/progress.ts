import { type EvalData, trialKey } from '../../core/run-data.js'

/** The suspects of the gate's latest round whose trials are not all in yet, in words. */
export function beingConfirmed({ plan, extra, extraRounds }: EvalData): string[] {
  const batches = extraRounds.at(-1)?.batches ?? []
  const names = batches.flatMap(({ prompt, model, cases = [], trials: [, to] }) => {
    if (cases.every((id) => extra.has(trialKey({ prompt, model, case: id, trial: to - 1 })))) return []
    return `${cases.length === 1 ? `the case ${cases[0]} of ` : ''}${prompt} on ${model} in ${plan.name}`
  })
  return [...new Set(names)]
}
