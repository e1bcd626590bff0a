import { planOf, trialOf } from './world.mjs'

/** Plays the rounds of `stopEarly` on scores that are drawn as they are asked for, and analyses the run. */
export function play(product, { prompts, cases, trials = 5, score, cost = () => null, seed = 0 }) {
  const plan = planOf({ prompts, cases, trials, seed })
  const run = product.emptyRun('simulation')
  product.applyRecord(run, { type: 'plan', plan })
  const data = run.evals.get(plan.name)
  const strategy = product.race([])
  while (!data.rounds.at(-1)?.isLast) {
    const round = strategy(data)
    product.applyRecord(run, { type: 'round', eval: plan.name, ...round })
    for (const batch of round.batches) {
      const prompt = Number(batch.prompt.slice(1))
      for (const id of batch.cases ?? plan.cases.map((one) => one.id)) {
        const row = Number(id.slice(1))
        for (let trial = batch.trials[0]; trial < batch.trials[1]; trial++)
          product.applyRecord(run, trialOf({ prompt, row, trial }, score(prompt, row), { costUsd: cost(prompt) }))
      }
    }
  }
  return product.analyzeEval(data)
}
