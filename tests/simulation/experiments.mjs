import { drawRates, drawTrials, EDITS, evalData, seededRandom } from './world.mjs'

/** The share of runs in which `happens` does. A hundred runs share a resampling seed, which saves setting it up. */
export function rate(runs, happens) {
  const random = seededRandom(1)
  let hits = 0
  for (let run = 0; run < runs; run++) hits += Number(happens(random, Math.floor(run / 100)))
  return hits / runs
}

export const holds = ({ low, high }, truth) => low <= truth && truth <= high

export function meanCoverage(product, { runs, population, cases, trials }) {
  return rate(runs, (random, seed) => {
    const scores = drawTrials(random, drawRates(random, population, cases), trials)
    return holds(product.interval(scores, { seed }), population.mean)
  })
}

/** The second prompt fails one case in five outright. */
export function differenceCoverage(product, { runs, population, cases, trials }) {
  return rate(runs, (random) => {
    const rates = drawRates(random, population, cases)
    const worse = rates.map((passRate) => (random() < 0.2 ? 0 : passRate))
    const { diff } = product.compare(drawTrials(random, rates, trials), drawTrials(random, worse, trials))
    return holds(diff, -0.2 * population.mean)
  })
}

/** Each prompt finds other cases hard, but all have the same true mean, except those that are `behind`. */
export function winners(product, { runs, population, tied, behind = 0 }) {
  return rate(runs, (random, seed) => {
    const prompts = Array.from({ length: tied + behind }, (_, index) => {
      const rates = drawRates(random, population)
      return drawTrials(random, index < tied ? rates : EDITS.drop(0.6)(rates))
    })
    const cells = prompts.map((scores) => ({ scores, wording: 'any' }))
    return product.analyzeEval(evalData(product, cells, { sample: 'any', seed })).verdicts[0].winner !== null
  })
}

/**
 * How often a pull request is blocked. It rewords `changed` of each eval's `cells`, and `edit` befalls the first.
 * No reply comes from the cache, so the cells that it left alone are noisy too.
 */
export function blocks(product, setting) {
  const { runs, population, edit = EDITS.none, changed = 1, cells = changed, evals = 1 } = setting
  const { trials = 5, baselineTrials = trials, onCollapse } = setting
  const isBlocked = (random, seed) => {
    const rates = Array.from({ length: cells }, () => drawRates(random, population))
    const before = rates.map((cell) => ({ scores: drawTrials(random, cell, baselineTrials), wording: 'old' }))
    const after = rates.map((cell, index) => ({
      scores: drawTrials(random, index === 0 ? edit(cell) : cell, trials),
      wording: index < changed ? 'new' : 'old',
    }))
    const main = evalData(product, before, { sample: 'main', seed })
    const branch = evalData(product, after, { sample: 'branch', seed, onCollapse })
    branch.baseline = { baseline: product.toBaseline(main), source: 'baseline.json' }
    const results = product.judgeRegressions(branch, product.scoreEval(branch))
    // A real regression counts as caught only in the cell that has it.
    return (edit === EDITS.none ? results : results.slice(0, 1)).some(({ status }) => status === 'failed')
  }
  return rate(runs, (random, seed) => Array.from({ length: evals }, () => isBlocked(random, seed)).includes(true))
}
