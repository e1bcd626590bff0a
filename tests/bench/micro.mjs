// The parts that run once for each trial or cell.
import { Bench } from 'tinybench'
import { toCoverFacts } from '../../build/src/graders/facts.js'
import { toMatchDecision } from '../../build/src/graders/decision.js'
import { toResemble } from '../../build/src/graders/resemble.js'
import { loadCases } from '../../build/src/inputs/cases/cases.js'
import { loadPrompts } from '../../build/src/inputs/templates/prompts.js'
import { dataset, folder } from '../../build/src/inputs/sources.js'
import { compare, interval, regression } from '../../build/src/stats/index.js'

const root = process.cwd()
const context = { root, dir: root, file: 'bench', faults: [], warnings: [], read: new Set() }
const [prompt] = await loadPrompts(folder('prompts/styles'), context)
const cases = await loadCases(dataset('datasets/refunds.jsonl'), context)

// Inputs differ from call to call, since equal ones are remembered.
let turn = 0
const explanation = () =>
  `Order ${turn++} arrived twelve days ago and is unused, so the 30-day policy gives a full refund.`
const reply = () => JSON.stringify({ decision: 'approve', explanation: explanation() })
const matrix = () =>
  Array.from({ length: 20 }, () => Array.from({ length: 5 }, () => Math.round(Math.random() * 4) / 4))

const bench = new Bench({ time: 300 })
  .add('toMatchDecision', () => toMatchDecision(reply(), 'approve'))
  .add('toCoverFacts, two facts', () => toCoverFacts(reply(), ['the order is unused', 'a full refund']))
  .add('toResemble', () => toResemble(explanation(), 'The unused order gets a full refund.'))
  .add('Render a prompt with five partials', () => prompt.render(cases[turn++ % cases.length]))
  .add('interval, 20 × 5', () => interval(matrix()))
  .add('compare, 20 × 5', () => compare(matrix(), matrix()))
  .add('regression, 20 × 5', () => regression(matrix(), matrix()))
await bench.run()

console.log('\n| Function | Median µs |\n|---|--:|')
for (const { name, result } of bench.tasks) console.log(`| ${name} | ${(result.latency.p50 * 1000).toFixed(0)} |`)
