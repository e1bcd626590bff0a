import { chmodSync, existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { evalSource, totals } from '../support/evals.js'
import { createProject, until } from '../support/project.js'

const IMPORTS = `import { command, describePrompt, expect, provider, trial } from 'vitest-promptbench'\n`

const ECHO = `
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
const seen = { input: readFileSync(0, 'utf8'), files: readdirSync('.'), cwd: process.cwd(), args: process.argv.slice(2) }
writeFileSync('left-behind', '')
console.log('ok ' + JSON.stringify(seen))
`
/** Never ends, and starts a child that never does. Both note their ids. */
const HANG = `
import { spawn } from 'node:child_process'
import { appendFileSync } from 'node:fs'
const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'])
appendFileSync(new URL('pids', import.meta.url), process.pid + ' ' + child.pid + ' ')
`

const ofType = (project, type, name) => project.journal().filter((line) => line.type === type && line.eval === name)
const pidsOf = (project) => project.read('evals/pids').trim().split(' ').map(Number)

function isRunning(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

test('commands and functions answer each trial, and are cached only with a cacheKey', async () => {
  const project = createProject({
    'evals/echo.js': ECHO,
    'evals/bin/say': '#!/bin/sh\necho ok\n',
    'evals/models.yaml': 'listed:\n  provider: command\n  command: [./bin/say]\n  cacheKey: 1\n',
    'evals/deep/a.eval.ts':
      IMPORTS +
      `let refusals = 0
      const priced = provider(({ text }) => {
        if (refusals++ === 0) throw Object.assign(new Error('busy'), { status: 503 })
        return { text: 'ok ' + text, usage: { inputTokens: 1000, outputTokens: 100 } }
      }, { id: 'priced', cacheKey: 'v1', price: { input: 1, output: 10 } })\n` +
      evalSource({ name: 'inline', models: `[command(['node', '../echo.js', '$HOME; x', '.'])]` }) +
      evalSource({ name: 'registry', models: `['listed']` }) +
      evalSource({ name: 'functions', models: `[priced, provider(() => 'ok')]` }),
  })
  chmodSync(project.path('evals/bin/say'), 0o755)

  expect((await project.vitest(['run'])).flat).toContain('skipped, since they cost money')
  expect(project.runIds()).toEqual([])

  expect(await project.evals()).toMatchObject({ code: 0 })
  expect(project.summary().requests).toEqual({ sent: 8, cached: 0 })
  const seen = ofType(project, 'reply', 'inline').map(({ text }) => JSON.parse(text.slice(3)))
  expect(seen.map(({ input }) => input).sort((a, b) => a.localeCompare(b))).toEqual(['A 0', 'A 1'])
  expect(seen[0].cwd).not.toBe(seen[1].cwd)
  for (const { files, args, cwd } of seen) {
    expect({ files, args, isLeft: existsSync(cwd) }).toEqual({ files: [], args: ['$HOME; x', '.'], isLeft: false })
  }
  const costs = ofType(project, 'reply', 'functions').map(({ askedModel, costUsd }) => [askedModel, costUsd])
  expect(Object.fromEntries(costs)).toEqual({ priced: 0.002, provider: null })

  await project.evals()
  expect(project.summary().requests).toEqual({ sent: 4, cached: 4 })
})

test('a command that fails, floods, hangs or is missing gives errors that say so', async () => {
  const one = (name, argv, options = '{}') => evalSource({ name, models: `[command(${argv}, ${options})]`, count: 1 })
  const project = createProject({
    'evals/hang.js': HANG,
    'evals/a.eval.ts':
      IMPORTS +
      one('fails', `['node', '-e', 'console.error("no licence"); process.exit(3)']`) +
      one('floods', `['yes']`) +
      one('hangs', `['node', 'hang.js']`, '{ timeoutMs: 4000 }') +
      evalSource({ name: 'missing', models: `[command(['no-such-program'])]`, count: 5 }) +
      evalSource({ name: 'wrong', models: `[provider(() => ({ answer: 1 }))]`, count: 1 }),
  })
  expect(await project.evals()).toMatchObject({ code: 1 })
  const reasons = (name) => [...new Set(ofType(project, 'trial', name).map(({ reason }) => reason))]
  expect(reasons('fails')).toEqual(['node: the command exited with code 3: no licence.'])
  expect(reasons('floods')).toEqual(['yes: the command wrote over 8 MB, and was killed.'])
  expect(reasons('hangs')).toEqual(['node hang.js: no reply within 4000 ms (timeoutMs).'])
  expect(reasons('missing')).toEqual([expect.stringContaining('the program "no-such-program" was not found')])
  expect(reasons('wrong')).toEqual([expect.stringContaining('must return a string')])
  expect(totals(project.summary())).toEqual({ scored: 0, errors: 9, pending: 0 })
  expect(pidsOf(project)).toHaveLength(2)
  await until(() => !pidsOf(project).some(isRunning))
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
