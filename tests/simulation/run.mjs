// Prints the baseline gate's tables of docs/statistics.md. It reads the built package, so run `npm run build` first.
import { toBaseline } from '../../dist/src/analysis/regression/record.js'
import { judgeRegressions } from '../../dist/src/analysis/regression/regression.js'
import { scoreEval } from '../../dist/src/analysis/cells/scores.js'
import { applyRecord, emptyRun } from '../../dist/src/core/run-data.js'
import { blocks } from './experiments.mjs'
import { percent, printHead, printRow } from './print.mjs'
import { EDITS, POPULATIONS } from './world.mjs'

const product = { applyRecord, emptyRun, judgeRegressions, scoreEval, toBaseline }
const COLUMNS = ['alike', 'varied', 'polarised']

function printRates(title, experiment, rows) {
  printHead([title, 'Runs', ...COLUMNS])
  for (const [name, setting] of Object.entries(rows)) {
    const rates = COLUMNS.map((column) => experiment(product, { ...setting, population: POPULATIONS[column] }))
    printRow([name, setting.runs, ...rates.map(percent)])
  }
}

printRates('False block', blocks, {
  'One reworded cell': { runs: 2000 },
  '30 cells, two reworded': { runs: 500, cells: 30, changed: 2 },
  '12 cells, all reworded': { runs: 500, changed: 12 },
})

printRates('Caught, one changed cell', blocks, {
  'Drop of 0.10': { runs: 1000, edit: EDITS.drop(0.1) },
  'Drop of 0.20': { runs: 1000, edit: EDITS.drop(0.2) },
  'One case breaks': { runs: 1000, edit: EDITS.breakEasiest },
})

printRates('Weak spots: blocked', blocks, {
  'Two cases trade places at an equal mean': { runs: 1000, edit: EDITS.trade },
  "The same, with `onCollapse: 'warn'`": { runs: 1000, edit: EDITS.trade, onCollapse: 'warn' },
  'One case breaks, 3 changed cells': { runs: 500, edit: EDITS.breakEasiest, changed: 3 },
  'One case breaks, 12 changed cells': { runs: 300, edit: EDITS.breakEasiest, changed: 12 },
  'The same, with a baseline of 10 trials': { runs: 300, edit: EDITS.breakEasiest, changed: 12, baselineTrials: 10 },
  'Drop of 0.20, 12 changed cells': { runs: 300, edit: EDITS.drop(0.2), changed: 12 },
  'Drop of 0.20, one trial a case': { runs: 1000, edit: EDITS.drop(0.2), trials: 1 },
  'Harmless rewording in 10 evals at once': { runs: 300, evals: 10 },
})
