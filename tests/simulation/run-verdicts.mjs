// Prints the verdicts' tables of docs/statistics.md. It reads the built package, so run `npm run build` first.
import { analyzeEval } from '../../build/src/analysis/analyze.js'
import { applyRecord, emptyRun } from '../../build/src/core/run-data.js'
import { race } from '../../build/src/engine/strategies/race.js'
import * as classes from '../../build/src/stats/classes.js'
import * as gaps from '../../build/src/stats/gap.js'
import { compare, interval } from '../../build/src/stats/index.js'
import { differenceCoverage, meanCoverage } from './experiments.mjs'
import { percent, printHead, printRow } from './print.mjs'
import { claims, macroF1Coverage, secondWins, WORLDS } from './verdicts.mjs'
import { POPULATIONS } from './world.mjs'

const product = { analyzeEval, applyRecord, compare, emptyRun, interval, race, ...classes, ...gaps }
const { catastrophes, coins, graded, passFail } = WORLDS

function printCoverage(cases) {
  const settings = Object.values(POPULATIONS).flatMap((population) =>
    [1, 5].map((trials) => ({ runs: 1000, population, cases, trials })),
  )
  const cells = [meanCoverage, differenceCoverage].flatMap((experiment) => {
    const rates = settings.map((setting) => experiment(product, setting))
    return [rates.reduce((total, rate) => total + rate) / rates.length, Math.min(...rates)]
  })
  printRow([cases, ...cells.map(percent)])
}

printHead(['Cases', 'Mean: average', 'Mean: worst', 'Difference: average', 'Difference: worst'])
for (const cases of [5, 20, 100]) printCoverage(cases)

printHead(['Cases', 'Macro-F1', 'Its difference'])
for (const cases of [20, 50, 200]) printRow([cases, ...macroF1Coverage(product, { runs: 2000, cases }).map(percent)])

printHead(['The second prompt is found better', '20 cases', '50', '200'])
for (const [name, world] of Object.entries({
  'Graded, and 0.05 better': graded([0, 0.05]),
  'The same, with twice the noise': graded([0, 0.05], 0.1),
  'Pass/fail, and 0.15 better': passFail([-0.15, 0]),
  'Graded, and equal': graded([0, 0]),
  'Pass/fail, and equal': passFail([0, 0]),
  'Worse, through rare catastrophes': catastrophes(),
})) {
  printRow([name, ...[20, 50, 200].map((cases) => percent(secondWins(product, { runs: 4000, world, cases })))])
}

printHead(['Full grid', 'Cases', 'False winner', 'Wrong bound'])
for (const [name, world] of Object.entries({
  'Two equal, graded': graded([0, 0]),
  'Two equal, pass/fail': passFail([0, 0]),
  'Six equal, graded': graded([0, 0, 0, 0, 0, 0]),
  'Six graded, 0.02 apart': graded([0, 0.02, 0.04, 0.06, 0.08, 0.1]),
})) {
  for (const cases of [20, 50]) {
    const { falseWinner, wrongBound } = claims(product, { runs: 1000, world, cases })
    printRow([name, cases, percent(falseWinner), percent(wrongBound)])
  }
}

printHead(['With `stopEarly`', 'Cases', 'Requests', 'True winner', 'False winner', 'Best dropped', 'Wrong bound'])
for (const [name, world] of Object.entries({
  'Six pass/fail, one 0.25 ahead': coins([0.6, 0.6, 0.6, 0.85, 0.6, 0.6]),
  'Six graded, 0.02 apart': graded([0, 0.02, 0.04, 0.06, 0.08, 0.1]),
  'Two equal, graded': graded([0, 0]),
  'Two equal, pass/fail': passFail([0, 0]),
})) {
  for (const cases of [20, 200]) {
    const found = claims(product, { runs: 500, world, cases, isRaced: true })
    const shown = ['share', 'trueWinner', 'falseWinner', 'bestDropped', 'wrongBound'].map((one) => percent(found[one]))
    printRow([name, cases, ...shown])
  }
}
