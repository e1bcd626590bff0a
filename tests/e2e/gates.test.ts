import { expect, test } from 'vitest'
import { evalFile } from '../support/evals.js'
import { createProject } from '../support/project.js'

const PROMPTS = `{ good: 'good {{ n }}', twin: 'good too {{ n }}', bad: 'bad {{ n }}' }`
const MODELS = `[fake({ id: 'x', latencyMs: 2, price: { input: 1, output: 1 }, reply: ({ text }) => text.includes('good') ? 'ok' : 'no' }), fake({ id: 'y', reply: 'no' })]`
const gated = (gates) =>
  evalFile({
    prompts: PROMPTS,
    models: MODELS,
    count: 20,
    body: `trial('ok', ({ reply }) => expect(reply.text).toBe('ok'))\n${gates}`,
  })
const statuses = (project) =>
  Object.fromEntries(project.summary().evals[0].gates.map(({ name, status }) => [name, status]))

test('gate matchers decide, and a failed gate is a failed test in JUnit and in annotations', async () => {
  const gates = {
    mean: ['expect(good).toScoreAtLeast(1)', 'passed'],
    'low end': [`expect(good).toScoreAtLeast(0.95, { on: 'low' })`, 'failed'],
    negated: ['expect(bad).not.toScoreAtLeast(0.5)', 'passed'],
    criterion: [`expect(good.criterion('ok')).toScoreAtLeast(1)`, 'passed'],
    beats: ['expect(good).toBeat(bad)', 'passed'],
    'cannot tell': ['expect(good).toBeat(twin)', 'failed'],
    'cannot tell, negated': ['expect(good).not.toBeat(twin)', 'failed'],
    'wide margin': ['expect(twin).toBeNoWorseThan(good, { margin: 0.2 })', 'passed'],
    'narrow margin': ['expect(twin).toBeNoWorseThan(good, { margin: 0.05 })', 'failed'],
    cost: ['expect(good).toCostAtMost(0.001)', 'passed'],
    'unknown cost': [`expect(cell('good', 'y')).toCostAtMost(1)`, 'failed'],
    latency: ['expect(good).toRespondWithin(1)', 'failed'],
    'across models': [`expect(good).toBeat(cell('good', 'y'))`, 'passed'],
    plain: ['expect(good.score.mean).toBe(1)', 'passed'],
    soft: ['expect.soft(bad).toScoreAtLeast(1); expect(good).toScoreAtLeast(1)', 'failed'],
    empty: ['', 'failed'],
    misspelt: ['expect(results.god).toScoreAtLeast(0)', 'failed'],
  }
  const source = Object.entries(gates).map(
    ([name, [code]]) =>
      `gate('${name}', { models: ['x'] }, (results, { cell }) => { const { good, twin, bad } = results; ${code} })`,
  )
  const project = createProject({ 'a.eval.ts': gated(source.join('\n')) })
  const { code, output, flat } = await project.evals({}, [
    '--reporter=junit',
    '--outputFile=junit.xml',
    '--reporter=github-actions',
  ])

  expect(statuses(project)).toEqual(
    Object.fromEntries(Object.entries(gates).map(([name, [, status]]) => [name, status])),
  )
  expect([code, project.summary().problems]).toEqual([1, []])
  expect(flat).toContain('no prompt "god". It has: good, twin, bad')
  expect(project.read('junit.xml')).toMatch(
    /name="demo &gt; cannot tell · x"[^>]*>\s*<failure message="[^"]*[Cc]annot tell/,
  )
  expect(output).toMatch(/::error file=.*a\.eval\.ts,title=.*low end.*,line=5,/)
})

test('a gate on filtered data is undecided: skipped locally, and a failure in CI', async () => {
  const project = createProject({
    'a.eval.ts': gated(`gate('enough', { models: ['x'] }, ({ bad }) => expect(bad.score.mean).toBe(0))`),
  })

  for (const [env, args, code] of [
    [{ PROMPTBENCH_PROMPTS: 'good' }, [], 0],
    [{ CI: 'true' }, ['-t', 'c1 |enough'], 1],
    [{ CI: 'true' }, ['-t', 'c1 '], 1],
  ]) {
    expect((await project.evals(env, args)).code).toBe(code)
    expect([project.summary().status, statuses(project)]).toEqual(['incomplete', { enough: 'undecided' }])
  }

  expect((await project.evals({ CI: 'true' }, ['-t', 'enough'])).code).toBe(0)
  expect([project.summary().requests.sent, statuses(project)]).toEqual([120, { enough: 'passed' }])
})
