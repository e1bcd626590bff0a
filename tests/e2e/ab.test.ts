import { cpSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createProject, repository } from '../support/project.js'

const verdictLines = (text: string) => text.split('\n').filter((line) => line.startsWith('Verdict:'))

test('the example runs with no key and nothing installed, beside a foreign config, and every report names the edit', async () => {
  const project = createProject({
    'package.json': null,
    '.gitignore': null,
    'vitest.config.ts': 'throw new Error("not ours")',
    'postcss.config.js': 'throw 1',
  })
  rmSync(project.path('node_modules'), { recursive: true })
  const stored = (name: string) => project.read(join(project.runDir(), name))
  cpSync(join(repository, 'examples/ab'), project.dir, { recursive: true })
  const before = readdirSync(project.dir)
  const args = 'ab a.md b.md fixtures.json rubric.yaml --models simulated-model.mjs --explain'.split(' ')
  const { code, stdout, stderr } = await project.command(args)
  expect([code, stderr]).toEqual([0, ''])
  expect(stdout).toMatch(/Cost of explaining.* 720 .*Edits from A to B/s)
  expect(verdictLines(stdout)).toEqual([
    expect.stringMatching(/B wins.*from edit 3, which adds "Repeat the order.*Simulated/),
  ])
  expect(verdictLines(stored('comparison.md'))).toEqual(verdictLines(stdout))
  expect(stored('comparison.md')).toMatch(/\| brake \|.*\| Total \|.*\| 3 \| helps \|.*<ins>/s)
  expect(stored('report.md')).toContain('| 3 | helps |')
  expect(stored('report.html')).toContain('Effects of the edits')
  // The folder is also the home, where Vitest 5 keeps `.local`.
  expect(readdirSync(project.dir).filter((name) => ![...before, '.local'].includes(name))).toEqual(['.promptbench'])
})
