import type { PlannedCall } from '../core/call.js'
import { sumOf } from '../core/collections.js'
import type { TrialId } from '../core/records.js'
import type { RoundRecord } from '../core/round.js'
import { applyRecord, emptyRun } from '../core/run-data.js'
import { activePairs } from './judges/pair-judging.js'
import { Panel } from './judges/panel.js'
import type { Experiment } from './load/load-eval.js'
import type { BoundModel } from './models/models.js'
import type { Ports } from './ports.js'
import { assignmentsByCase, RoundRunner } from './round-runner.js'
import type { Strategy } from './strategies/strategy.js'
import { FieldProbe } from './trial/field-probe.js'
import { sampleKey } from './trial/keys.js'
import type { FinishedTrial } from './trial/run-trial.js'

/** Hears of each trial as it ends. `finished` is missing if the run stopped first. */
export type TrialListener = (id: TrialId, finished: FinishedTrial | undefined) => void

/**
 * Runs an eval: asks its strategy for some trials, runs them, and shows it the scores, until it needs no more. A run
 * that is stopped ends after the round in which that happened.
 */
export async function runEval(
  experiment: Experiment,
  strategy: Strategy,
  ports: Ports,
  listener?: TrialListener,
): Promise<void> {
  const panel = new Panel(experiment, ports)
  const { pairs, isUnpaid } = await activePairs(experiment, panel)
  const on = new Set(pairs.map(({ judge }) => judge))
  const plan = {
    ...experiment.plan,
    pairs: experiment.plan.pairs.map((pair) => (on.has(pair.judge) ? pair : { ...pair, off: true })),
  }
  const seen = emptyRun('')
  for (const record of [{ type: 'plan', plan } as const, ...(await ports.begin(plan))]) applyRecord(seen, record)
  if (isUnpaid) panel.noteUnpaid()

  const application =
    experiment.code &&
    new (await import('./application/application.js')).Application(experiment, experiment.code, ports)
  const runner = new RoundRunner(
    experiment,
    {
      ports,
      panel,
      application,
      probe: new FieldProbe(experiment.prompts.cases),
      timeoutMs: experiment.models.settings.blockTimeoutMs,
    },
    pairs,
  )
  for (;;) {
    const { prompts, ...round } = strategy(seen.evals.get(plan.name)!)
    const added = prompts?.map(({ name, source }) => experiment.prompts.add(name, source))
    const record: RoundRecord = { type: 'round', eval: plan.name, ...round, prompts: added }
    ports.record(record)
    applyRecord(seen, record)
    let isWhole = true
    await runner.run(round.batches, (id, finished) => {
      isWhole &&= finished !== undefined
      // Nothing looks at the last round's scores here, and it may be the largest.
      if (finished && !round.isLast) applyRecord(seen, finished.record)
      listener?.(id, finished)
    })
    if (round.isLast || !isWhole) return
  }
}

/** The calls of a strategy's first round for each model, with no request. What the user's code asks is not known. */
export function foreseeCalls(experiment: Experiment, strategy: Strategy): Map<BoundModel, PlannedCall[]> {
  const { plan, prompts, models } = experiment
  const seen = emptyRun('')
  applyRecord(seen, { type: 'plan', plan })
  const round = strategy(seen.evals.get(plan.name)!)
  for (const { name, source } of round.prompts ?? []) prompts.add(name, source)
  const batches = round.batches.filter(({ prompt }) => !prompts.runOf(prompt))
  const callsOf = (model: BoundModel): PlannedCall[] =>
    [...assignmentsByCase(experiment, batches, model)]
      .flat()
      .flatMap(({ prompt, testCase, rendering, trials: [from, to] }) => {
        const characters = sumOf(rendering.request.messages, ({ content }) => content.length)
        return Array.from({ length: to - from }, (_, step) => {
          const id = { eval: plan.name, prompt, model: model.spec.name, case: testCase.id, trial: from + step }
          return { key: sampleKey(model, rendering.hash, [id.trial, rendering.occurrence, 0], id), characters }
        })
      })
  return new Map(models.own.map((model) => [model, callsOf(model)] as const).filter(([, calls]) => calls.length > 0))
}
