import { holds, rate } from './experiments.mjs'
import { play } from './races.mjs'
import { evalData, POPULATIONS, seededRandom } from './world.mjs'

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))

/**
 * A world draws a case, and gives for each prompt a function that draws a trial's score on it. `means` are the prompts'
 * true means, less a constant.
 */
export const WORLDS = {
  /** A case suits each prompt by a deviation of `spread`, and a trial deviates by twice that. */
  graded: (means, spread = 0.05) => ({
    means,
    drawCase(random) {
      const level = 0.4 + 0.2 * random()
      return means.map((gain) => {
        const centre = level + gain + spread * normal(random)
        return () => Math.min(1, Math.max(0, centre + 2 * spread * normal(random)))
      })
    },
  }),
  /** Cases vary as in the population `varied`, and the weaker prompts pass each of them less often. */
  passFail: (means) => ({
    means,
    drawCase(random) {
      const chance = POPULATIONS.varied.draw(random)
      return means.map((loss) => () => Number(random() < chance * (1 + loss / POPULATIONS.varied.mean)))
    },
  }),
  /** Every case is passed at the prompt's rate. */
  coins: (means) => ({ means, drawCase: (random) => means.map((chance) => () => Number(random() < chance)) }),
  /** A steady 0.90, against 0.95 with 8% of cases at 0. */
  catastrophes: () => ({
    means: [0.9, 0.95 * 0.92],
    drawCase(random) {
      const other = random() < 0.08 ? 0 : 0.95
      return [() => 0.9, () => other]
    },
  }),
}

function drawScores(random, world, cases, trials = 5) {
  const rows = times(cases, () => world.drawCase(random))
  return world.means.map((_, prompt) => rows.map((row) => times(trials, row[prompt])))
}

/** How often the pair rule finds the second prompt better. */
export function secondWins(product, { runs, world, cases }) {
  return rate(runs, (random) => product.compare(...drawScores(random, world, cases)).diff.low > 0)
}

/** How often each of an analysis's claims is made, and is wrong. The worse a prompt, the cheaper it is. */
export function claims(product, { runs, world, cases, isRaced }) {
  const random = seededRandom(1)
  const best = Math.max(...world.means)
  const cost = (prompt) => 2 + world.means[prompt]
  const truth = ({ prompt }) => world.means[Number(prompt.slice(1))]
  const bests = world.means.filter((mean) => mean === best).length
  const analyze = () => {
    if (!isRaced) {
      const cells = drawScores(random, world, cases).map((scores, prompt) => ({ scores, costUsd: cost(prompt) }))
      return product.analyzeEval(evalData(product, cells, { sample: 'any', seed: 0 }))
    }
    const rows = times(cases, () => world.drawCase(random))
    return play(product, { prompts: world.means.length, cases, cost, score: (prompt, row) => rows[row][prompt]() })
  }
  const outcomes = times(runs, () => {
    const { recommendation, race } = analyze()
    const isWinner = recommendation.kind === 'winner'
    const isOnlyBest = bests === 1 && truth(recommendation) === best
    const share = race ? race.asked / race.planned : 1
    return {
      share,
      trueWinner: isWinner && isOnlyBest,
      falseWinner: isWinner && !isOnlyBest,
      wrongBound: best - truth(recommendation) > recommendation.bound,
      bestDropped: race?.dropped.filter((cell) => truth(cell) === best).length === bests,
    }
  })
  const meanOf = (name) => outcomes.reduce((total, outcome) => total + Number(outcome[name]), 0) / runs
  return Object.fromEntries(Object.keys(outcomes[0]).map((name) => [name, meanOf(name)]))
}

/** Four labels, the rarest of them a tenth of the cases. A wrong answer is the commonest other label. */
export function macroF1Coverage(product, { runs, cases }) {
  const shares = [0.4, 0.3, 0.2, 0.1]
  const draw = (random, count) => {
    const labels = times(count, random).map((at) => [0.4, 0.7, 0.9, 1].findIndex((edge) => at < edge))
    const guess = (label, accuracy) => (random() < accuracy ? label : Number(label === 0))
    return [0.7, 0.85].map((accuracy) =>
      labels.map((label) => [{ expected: `${label}`, got: `${guess(label, accuracy)}` }]),
    )
  }
  const [a, b] = [0.7, 0.85].map((accuracy) => {
    const absorbed = [1 - shares[0], shares[0], 0, 0].map((share) => share * (1 - accuracy))
    const f1 = shares.map((share, label) => (2 * share * accuracy) / (share + share * accuracy + absorbed[label]))
    return f1.reduce((total, one) => total + one) / f1.length
  })
  const { macroF1, macroF1Differences, gapInterval, gapOf } = product
  return [
    rate(runs, (random) => holds(macroF1(draw(random, cases)[1]), b)),
    rate(runs, (random) => holds(gapInterval(gapOf(macroF1Differences(...draw(random, cases)))), b - a)),
  ]
}
