import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { analyzeEval } from '../../src/analysis/analyze.js'
import { applyRecord, emptyRun } from '../../src/core/run-data.js'
import { compare } from '../../src/stats/index.js'
import { mean } from '../../src/stats/moments.js'
import { evalData, seededRandom } from '../simulation/world.mjs'

type Scores = number[][]

const RUNS = 2000

/** A table of one system is split by trials, which gives two that are equal but for luck. */
function systemsOf(name: string): Scores[] {
  const path = join(process.env.PROMPTBENCH_SHARED_DATA!, 'scores', `${name}.json`)
  const systems = Object.values<Scores>(JSON.parse(readFileSync(path, 'utf8')).scores)
  return systems.length > 1 ? systems : [0, 2].map((from) => systems[0]!.map((trials) => trials.slice(from, from + 2)))
}

/** The whole table is the truth, and a run draws its cases with replacement. */
const truthOf = (scores: Scores): number => mean(scores.map(mean))

function resample(random: () => number, systems: Scores[], cases: number): Scores[] {
  const rows = Array.from({ length: cases }, () => Math.floor(random() * systems[0]!.length))
  return systems.map((scores) => rows.map((row) => scores[row]!))
}

describe.each(['hanna', 'gsm8k', 'tau-airline'].flatMap((name) => [20, 50].map((cases) => ({ name, cases }))))(
  '$name at $cases cases',
  ({ name, cases }) => {
    const systems = systemsOf(name)

    test('intervals hold the truth, and the wrong side is seldom named', async ({ annotate }) => {
      const random = seededRandom(1)
      const pairs = systems.flatMap((a, index) => systems.slice(index + 1).map((b) => [a, b] as [Scores, Scores]))
      const rates = pairs.map((pair) => {
        const truth = truthOf(pair[1]) - truthOf(pair[0])
        const diffs = Array.from(
          { length: RUNS },
          () => compare(...(resample(random, pair, cases) as typeof pair)).diff,
        )
        return {
          covered: mean(diffs.map(({ low, high }) => Number(low <= truth && truth <= high))),
          wrong: mean(diffs.map(({ low, high }) => Number((low > 0 && truth < 0) || (high < 0 && truth > 0)))),
        }
      })
      const [covered, wrong] = [rates.map((one) => one.covered), rates.map((one) => one.wrong)]
      await annotate(
        `${pairs.length} pairs; covered ${mean(covered)}, at worst ${Math.min(...covered)}; wrong side ${mean(wrong)}, at worst ${Math.max(...wrong)}`,
      )
      expect(Math.min(...covered)).toBeGreaterThanOrEqual(0.93)
      expect(mean(wrong)).toBeLessThanOrEqual(0.02)
    })

    test("the recommendation's bound holds", async ({ annotate }) => {
      const random = seededRandom(1)
      // The people's stories are so far ahead that with them there is nothing to decide.
      const rivals = name === 'hanna' ? systems.slice(1) : systems
      const truths = rivals.map(truthOf)
      const misses = Array.from({ length: 200 }, () => {
        const cells = resample(random, rivals, cases).map((scores, index) => ({ scores, costUsd: truths[index] }))
        const { prompt, bound } = analyzeEval(evalData({ applyRecord, emptyRun }, cells, { seed: 0 })).recommendation!
        return Number(Math.max(...truths) - truths[Number(prompt.slice(1))]! > bound)
      })
      await annotate(`wrong in ${mean(misses)}`)
      expect(mean(misses)).toBeLessThanOrEqual(0.05)
    }, 300_000)
  },
)
