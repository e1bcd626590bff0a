import { drawRates, EDITS, POPULATIONS, seededRandom } from './world.mjs'

const [CASES, TRIALS] = [20, 5]
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())
const passOrFail = (random, rate) => Number(random() < rate)

/** Of τ-bench's 50 airline cases, GPT-4o passed so many in 0, 1, 2, 3 and 4 of four trials (Yao et al. 2024). */
const TAU = [14, 12, 10, 4, 10].flatMap((count, passes) => times(count, () => passes / 4))

/** How a case's true score is drawn, and a trial's score from that. */
export const SUITES = {
  alike: { ...POPULATIONS.alike, score: passOrFail },
  varied: { ...POPULATIONS.varied, score: passOrFail },
  polarised: { ...POPULATIONS.polarised, score: passOrFail },
  graded: {
    draw: (random) => 0.6 + 0.3 * random(),
    score: (random, level) => Math.min(1, Math.max(0, level + 0.1 * normal(random))),
  },
  'τ-bench': { draw: (random) => TAU[Math.floor(random() * TAU.length)], score: passOrFail },
}

/** Runs an eval through the engine. A reply is its own score, which `score(wording, cell, row)` gives. */
async function runWith(product, experiment, choice, score) {
  const run = product.emptyRun('simulation')
  const record = (one) => product.applyRecord(run, one)
  const unknown = { outcome: 'answered', usage: null, latencyMs: null, costUsd: null, billedUsd: null }
  let requests = 0
  await product.runEval(experiment, experiment.plan.stopEarly ? product.race([]) : product.grid, {
    record,
    async begin(plan) {
      const baseline = { type: 'baseline', eval: plan.name, choice }
      for (const one of [{ type: 'plan', plan }, baseline]) record(one)
      return [baseline]
    },
    async ask(_model, { request }) {
      requests++
      const text = String(score(...request.messages[0].content.split(' ')))
      return { state: 'answered', source: 'sent', answer: { text, ...unknown } }
    },
  })
  return { data: run.evals.get(experiment.plan.name), requests }
}

async function load(product, wording, { cells, stopEarly = false }, seed) {
  const config = {
    prompts: Object.fromEntries(times(cells, (cell) => [`p${cell}`, `${wording} ${cell} {{ n }}`])),
    models: ['m'],
    cases: times(CASES, (n) => ({ id: `c${String(n).padStart(2, '0')}`, input: { n } })),
    trials: TRIALS,
    stopEarly,
  }
  const declared = product.collect(() => product.trial('score', ({ reply }) => Number(reply.text)))
  const { settings } = new product.Session({ root: '/nowhere', mayPay: true, shard: null }, { seed }, {})
  const source = { name: 'simulation', path: '/nowhere/a.eval.ts', config, declared }
  return (await product.loadEval(source, settings, { defineModel: () => 0 })).experiment
}

/** The baseline with scores that were drawn anew, which spares a run of the engine. */
function redrawn(recorded, { storedTrials = TRIALS, isFormat1 }, score) {
  const cells = recorded.cells.map((cell) => ({
    ...cell,
    cases: cell.cases.map((one, row) => ({
      ...one,
      scores: { score: times(storedTrials, () => Number(score(cell.prompt.slice(1), row).toFixed(4))) },
      replies: times(storedTrials, () => 'stored').join(' '),
    })),
  }))
  return isFormat1
    ? { ...recorded, formatVersion: 1, templates: undefined, models: undefined, cells }
    : { ...recorded, cells }
}

/**
 * Plays pull requests that reword every cell of `evals` evals. `edit` befalls the first cell of one of them, and only
 * that eval is run then, since a block elsewhere is no catch. `drift` befalls old and new prompts alike, after the
 * baseline was recorded. Gives the share that were blocked, and their requests as a share of the planned ones.
 */
export async function playPullRequests(product, suite, setting) {
  const { runs, evals = 1, cells = 1, edit, drift = EDITS.none, confirms = true, onCollapse = 'block' } = setting
  const random = seededRandom(1)
  const recorded = product.toBaseline(
    (await runWith(product, await load(product, 'old', { cells }, 0), null, () => 1)).data,
  )
  const loaded = await load(product, 'new', { ...setting, cells }, 0)
  const experiment = { ...loaded, plan: { ...loaded.plan, onCollapse } }
  const total = { blocked: 0, requests: 0, planned: 0 }
  for (let run = 0; run < runs; run++) {
    let isBlocked = false
    for (let one = 0; one < (edit ? 1 : evals); one++) {
      const before = times(cells, () => drawRates(random, suite, CASES))
      const old = before.map(drift)
      const today = { old, new: edit ? old.with(0, edit(old[0])) : old }
      const baseline = redrawn(recorded, setting, (cell, row) => suite.score(random, before[cell][row]))
      const choice = { baseline, source: 'baseline.json', level: 0.05 / evals, confirms }
      const score = (wording, cell, row) => suite.score(random, today[wording][cell][row])
      const { data, requests } = await runWith(product, experiment, choice, score)
      const results = product.judgeRegressions(data, product.scoreEval(data))
      isBlocked ||= (edit ? results.slice(0, 1) : results).some(({ status }) => status !== 'passed')
      total.requests += requests
      total.planned += cells * CASES * TRIALS
    }
    total.blocked += Number(isBlocked)
  }
  return { blocked: total.blocked / runs, requests: total.requests / total.planned }
}
