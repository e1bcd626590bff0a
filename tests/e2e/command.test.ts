import { expect, test } from 'vitest'
import { evalFile } from '../support/evals.js'
import { createLocalProject } from '../support/local-project.js'
import { config, createProject } from '../support/project.js'
import { startServer } from '../support/server.js'

test('init overwrites nothing, and says what to add to a config', async () => {
  const own = { 'vite.config.ts': 'export default {}', '.env': 'A=1', 'prompts/triage/plain.md': 'Mine' }
  const project = createLocalProject({ ...own, 'vitest.config.ts': null, '.gitignore': 'dist' })
  const first = JSON.parse((await project.command(['init', '--json'])).stdout)
  expect(first.kept.sort()).toEqual(Object.keys(own).sort())
  expect(first.steps[0]).toMatch(/vite\.config\.ts.*plugins: \[promptbench\(\)\]/s)
  for (const [name, text] of Object.entries(own)) expect(project.read(name)).toBe(text)
  expect(project.exists('vitest.config.ts')).toBe(false)

  const second = JSON.parse((await project.command(['init', '--json'])).stdout)
  expect(second).toMatchObject({ created: [], appended: [] })
  expect(project.read('.gitignore')).toBe('dist\n.env\n')

  const run = await project.spawned.command(['run'])
  expect(run.code).toBe(1)
  expect(run.stderr).toContain('Add promptbench() to its plugins')
})

test('a config that does not load is named with its fault, and without a stack', async () => {
  const { code, stderr } = await createProject({ 'vitest.config.ts': 'export default nothing' }).command(['run'])
  expect(code).toBe(1)
  expect(stderr).toMatch(/vitest\.config\.ts.*Vitest could not start: nothing is not defined/s)
  expect(stderr).not.toMatch(/^\s+at /m)
})

test('run takes files and options as flags, above the environment, and prints only JSON under --json', async () => {
  const server = await startServer()
  const body = `trial('ok', ({ reply }) => { console.log('from a block'); expect(reply.text).toBe('ok') })`
  const project = createProject({
    'vitest.config.ts': `console.log('from the config')\n${config()}`,
    'one.eval.ts': evalFile({ prompts: `{ a: 'A {{ n }}', b: 'B {{ n }}' }`, count: 3, body }),
    'two.eval.ts': evalFile({ name: 'other' }),
  })
  const env = { ...server.env, PROMPTBENCH_TRIALS: '7' }
  const args = ['run', 'one.eval', '--json', '--trials', '2', '--styles', 'b', '--models', 'x', '-t', 'c[01] ']

  const dry = await project.command([...args, '--dry-run'], env)
  expect(JSON.parse(dry.stdout)).toMatchObject({ estimates: [{ model: 'x', requests: 4 }] })
  expect(server.requests).toHaveLength(0)

  const run = await project.command(args, env)
  expect(run.code, run.output).toBe(0)
  expect(JSON.parse(run.stdout)).toEqual(project.summary())
  expect(server.requests.map(({ body, text }) => `${body.model} ${text}`).sort()).toEqual([
    'x B 0',
    'x B 0',
    'x B 1',
    'x B 1',
  ])

  const none = await project.command(['run', 'nothing', '--json'], env)
  expect(none).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('No eval file was found') })
})

test('an unknown command is refused in one line', async () => {
  const { code, stdout, stderr } = await createProject({}).command(['frobnicate'])
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining('There is no command "frobnicate"')])
})
