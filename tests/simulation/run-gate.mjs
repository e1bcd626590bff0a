// Prints the baseline gate's tables of docs/statistics.md. It reads the built package, so run `npm run build` first.
// An argument keeps only the rows whose names contain it.
import { scoreEval } from '../../build/src/analysis/cells/scores.js'
import { toBaseline } from '../../build/src/analysis/regression/record.js'
import { judgeRegressions } from '../../build/src/analysis/regression/regression.js'
import { collect, trial } from '../../build/src/authoring/declarations.js'
import { applyRecord, emptyRun } from '../../build/src/core/run-data.js'
import { runEval } from '../../build/src/engine/engine.js'
import { loadEval } from '../../build/src/engine/load/load-eval.js'
import { race } from '../../build/src/engine/strategies/race.js'
import { grid } from '../../build/src/engine/strategies/strategy.js'
import { Session } from '../../build/src/host/session.js'
import { playPullRequests, SUITES } from './gate.mjs'
import { percent, printHead, printRow } from './print.mjs'
import { EDITS } from './world.mjs'

const engine = { collect, grid, loadEval, race, runEval, Session, trial }
const product = { ...engine, applyRecord, emptyRun, judgeRegressions, scoreEval, toBaseline }
const [suite, drop] = [{ evals: 10, cells: 12 }, EDITS.drop(0.1)]

const ROWS = {
  'Suite: a harmless edit': { ...suite, runs: 100 },
  'Suite: one case breaks': { ...suite, runs: 100, edit: EDITS.breakEasiest },
  'Suite: one cell drops by 0.10': { ...suite, runs: 100, edit: drop },
  'Suite, no extra trials: one case breaks': { ...suite, runs: 100, edit: EDITS.breakEasiest, confirms: false },
  'One cell: a harmless edit, `stopEarly`': { runs: 200, stopEarly: true },
  'One cell: a harmless edit, and drift of 0.10': { runs: 200, drift: drop },
  'One cell: a drop of 0.10': { runs: 100, edit: drop },
  'The same, extending from 5 stored trials': { runs: 100, edit: drop, isFormat1: true },
  'One cell: two cases trade places': { runs: 100, edit: EDITS.trade },
}

printHead(['Blocked, and requests ÷ planned', 'Runs', ...Object.keys(SUITES)])
for (const [name, setting] of Object.entries(ROWS).filter(([one]) => one.includes(process.argv[2] ?? ''))) {
  const figures = []
  for (const one of Object.values(SUITES)) {
    const { blocked, requests } = await playPullRequests(product, one, setting)
    figures.push(`${percent(blocked)}, ${requests.toFixed(2)}×`)
  }
  printRow([name, setting.runs, ...figures])
}
