import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { holm } from '../../src/stats/holm.js'
import { compare, interval, regression, type Interval, type Matrix } from '../../src/stats/index.js'
import { kappa } from '../../src/stats/kappa.js'
import { caseMeans, countPaired } from '../../src/stats/matrix.js'
import { passAtK, passHatK } from '../../src/stats/stability.js'

type WithTolerance<Name extends string> = Record<Name | `${Name}Tol`, number>
type Estimate = { n: number; mean: number; ci: [number, number]; ciTol: [number, number] }
type Side = Estimate & Record<'passAtK' | 'passHatK', Record<string, number | null>>

interface Reference {
  datasets: {
    name: string
    a: Matrix
    b: Matrix
    expected: {
      a: Side
      b: Side
      diff: Estimate
      gate: WithTolerance<'pMean' | 'pCollapse'> & { block: boolean; mde: number }
    }
  }[]
  holm: { p: number[]; adjusted: number[] }[]
  kappa: { x: unknown[]; y: unknown[]; kappa: number | null }[]
}

const folder = process.env.PROMPTBENCH_SHARED_DATA
if (!folder) throw new Error('Set PROMPTBENCH_SHARED_DATA to the folder that holds statistics-reference.json.')
const reference = JSON.parse(readFileSync(join(folder, 'statistics-reference.json'), 'utf8')) as Reference

function expectNear(actual: number | null, expected: number | null, tolerance = 1e-9): void {
  if (actual === null || expected === null) expect(actual).toBe(expected)
  else expect(Math.abs(actual - expected), `${actual} against ${expected}`).toBeLessThanOrEqual(tolerance)
}

function expectInterval(actual: Interval, expected: Estimate): void {
  expectNear(actual.mean, expected.mean)
  expectNear(actual.low, expected.ci[0], expected.ciTol[0])
  expectNear(actual.high, expected.ci[1], expected.ciTol[1])
}

const seeds = Array.from({ length: 20 }, (_, seed) => seed)

describe.each(reference.datasets)('$name', ({ a, b, expected }) => {
  test.each(['a', 'b'] as const)('interval and pass rates of %s', (side) => {
    const scores = { a, b }[side]
    expect(caseMeans(scores)).toHaveLength(expected[side].n)
    for (const seed of seeds) expectInterval(interval(scores, { seed }), expected[side])
    for (const [k, rate] of Object.entries(expected[side].passAtK)) expectNear(passAtK(scores, Number(k)), rate)
    for (const [k, rate] of Object.entries(expected[side].passHatK)) expectNear(passHatK(scores, Number(k)), rate)
  })

  // The file's intervals and p-values of a pair are those of another rule.
  test('difference', () => {
    expect(countPaired(a, b)).toBe(expected.diff.n)
    expectNear(compare(a, b).diff.mean, expected.diff.mean)
  })

  test('gate', () => {
    for (const seed of seeds) {
      const { blocked, pMean, pCollapse, mde } = regression(a, b, { seed })
      expectNear(pMean, expected.gate.pMean, expected.gate.pMeanTol)
      expectNear(pCollapse, expected.gate.pCollapse, expected.gate.pCollapseTol)
      expectNear(mde, expected.gate.mde)
      expect(blocked).toBe(expected.gate.block)
    }
  })
})

test.each(reference.holm)('Holm on $p', ({ p, adjusted }) => {
  const actual = holm(p)
  adjusted.forEach((value, index) => expectNear(actual[index]!, value))
})

test.each(reference.kappa)('kappa of $kappa', (row) => {
  expectNear(kappa(row.x, row.y), row.kappa)
})
