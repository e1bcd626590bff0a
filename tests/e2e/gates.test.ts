import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { evalFile } from '../support/evals.js'
import { createProject } from '../support/project.js'
import { startServer } from '../support/server.js'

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
    [{ PROMPTBENCH_CASES: 'c1', CI: 'true' }, [], 1],
    [{ CI: 'true' }, ['-t', 'c1 |enough'], 1],
    [{ CI: 'true' }, ['-t', 'c1 '], 1],
  ]) {
    expect((await project.evals(env, args)).code).toBe(code)
    expect([project.summary().status, statuses(project)]).toEqual(['incomplete', { enough: 'undecided' }])
  }

  expect((await project.evals({ CI: 'true' }, ['-t', 'enough'])).code).toBe(0)
  expect([project.summary().requests.sent, statuses(project)]).toEqual([120, { enough: 'passed' }])
})

test('a pull request: a harmless edit passes, a harmful one blocks, and -u accepts it', async () => {
  const server = await startServer(({ text }) => (/careless.* (3|7|11|15)$/.test(text) ? 'no' : 'ok, a private reply'))
  const source = (name) => evalFile({ name, prompts: `{ main: file('main.md') }`, count: 20, trials: 5 })
  const project = createProject({ 'evals/main.md': 'Answer {{ n }}', 'evals/a.eval.ts': source('support') })
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: project.dir })
  const inCi = (env = {}) => project.evals({ ...server.env, CI: 'true', PROMPTBENCH_BASELINE_REF: 'main', ...env })
  const regression = () => project.summary().evals[0].regressions[0]
  const BASELINE = 'evals/__baselines__/support.json'

  const filtered = await project.evals({ ...server.env, PROMPTBENCH_CASES: 'c1' }, ['-u'])
  expect(filtered.flat).toContain('was not updated: the run was filtered')
  expect([filtered.code, project.exists(BASELINE)]).toEqual([1, false])

  expect((await project.evals(server.env, ['-u'])).code).toBe(0)
  expect(project.read(BASELINE)).not.toContain('private')
  git('init', '-q', '-b', 'main')
  git('add', '.')
  git('commit', '-qm', 'Baseline')
  git('checkout', '-qb', 'change')

  project.write('evals/main.md', 'Please answer {{ n }}')
  expect([(await inCi()).code, regression().status]).toEqual([0, 'passed'])

  project.write('evals/main.md', 'Be careless with {{ n }}')
  const blocked = await inCi()
  expect([blocked.code, regression().status]).toEqual([1, 'failed'])
  expect(blocked.output).toMatch(/FAIL.*holds its baseline/)
  for (const part of ['c3', 'c7', 'c11', 'c15', '-u']) expect(regression().reason).toContain(part)
  expect((await inCi({ PROMPTBENCH_ACCEPT_BASELINE: '1' })).code).toBe(1)

  expect((await project.evals(server.env, ['-u'])).code).toBe(0)
  expect((await project.evals(server.env)).code).toBe(0)
  expect((await inCi()).code).toBe(1)
  const accepted = await inCi({ PROMPTBENCH_ACCEPT_BASELINE: '1' })
  expect(accepted.code).toBe(0)
  expect(accepted.flat).toMatch(/[-−]0\.200/)

  const missing = await inCi({ PROMPTBENCH_BASELINE_REF: 'origin/nowhere' })
  expect(missing.code).toBe(1)
  expect(missing.flat).toContain('origin/nowhere')

  rmSync(project.path(BASELINE))
  project.write('evals/a.eval.ts', source('renamed'))
  const renamed = await inCi()
  expect(renamed.code).toBe(1)
  expect(renamed.flat).toContain('no longer has')
})
