import { expect, test } from 'vitest'
import { evalFile, evalSource, totals } from '../support/evals.js'
import { HANG, isRunning, pidsOf } from '../support/hanging.js'
import { createLocalProject } from '../support/local-project.js'
import { createProject, until } from '../support/project.js'
import { failure, startServer } from '../support/server.js'

const IMPORTS = `import { command, describePrompt, expect, trial } from 'vitest-promptbench'\n`

test.each([
  ['SIGKILL', 'resume'],
  ['SIGINT', 'the same command'],
] as const)('after %s half way, %s repeats only what was in flight', async (signal, then) => {
  let isFirst = true
  const server = await startServer(({ index }) => {
    if (index === 100) first.child.kill(signal)
    return isFirst && index >= 100 ? new Promise(() => {}) : 'ok'
  })
  const env = { ...server.env, PROMPTBENCH_CONCURRENCY: '8' }
  const project = createLocalProject({ 'a.eval.ts': evalFile({ count: 40, trials: 5 }) })
  const first = project.startVitest(['run', '--project', 'evals'], env)
  const { code, output } = await first.done
  isFirst = false
  expect(code).not.toBe(0)
  if (signal === 'SIGINT') {
    expect(output).toContain(`promptbench resume ${project.runIds()[0]}`)
    expect(project.summary().status).toBe('incomplete')
  }

  const second = await (then === 'resume' ? project.command(['resume'], env) : project.evals(env))
  const summary = project.summary()
  expect([second.code, summary.status, totals(summary)]).toEqual([0, 'passed', { scored: 200, errors: 0, pending: 0 }])
  expect(summary.requests.sent + summary.requests.cached).toBe(200)
  expect(server.requests.length).toBeLessThanOrEqual(208)
  expect(project.runIds()).toHaveLength(then === 'resume' ? 1 : 2)
})

test('Ctrl-C leaves no process behind', async () => {
  const project = createProject({
    'evals/hang.js': HANG,
    'evals/a.eval.ts': IMPORTS + evalSource({ models: `[command(['node', 'hang.js'])]`, count: 1 }),
  })
  const { child, done } = project.startVitest(['run', '--project', 'evals'])
  await until(() => project.exists('evals/pids') && pidsOf(project).length === 2)
  child.kill('SIGINT')
  await done
  await expect.poll(() => pidsOf(project).filter(isRunning), { timeout: 30_000 }).toEqual([])
})

test("a reply's or a server's text stays text in the terminal and in CI logs", async () => {
  const hostile = 'x\n::error::forged\n\x1B[2J\x1B]0;title\x07'
  const server = await startServer(({ text }) =>
    text === 'A 0' ? hostile : { status: 400, body: { error: { message: hostile } } },
  )
  const project = createProject({
    'a.eval.ts': evalFile({
      body: `trial('ok', { required: true }, ({ reply }) => ({ score: 0, reason: reply.text }))`,
    }),
  })
  const { output } = await project.evals({ ...server.env, GITHUB_ACTIONS: 'true' })
  expect(output).toContain('forged')
  expect(output).not.toMatch(/^\s*::error::forged/m)
  expect(output).not.toContain('\x1B')
})

test('a stopped model fails one test, however many trials it had', async () => {
  const server = await startServer(() => failure(401, 'Incorrect API key'))
  const { code, output } = await createProject({ 'a.eval.ts': evalFile({ count: 20, trials: 5 }) }).evals(server.env)
  // In the one failed test, and in the report under it.
  expect([code, output.match(/ FAIL /g)?.length, output.match(/was stopped/g)?.length]).toEqual([1, 1, 2])
})
