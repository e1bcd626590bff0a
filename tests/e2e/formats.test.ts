import { cpSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createProject, repository } from '../support/project.js'

// The fixture holds a simulated model's replies, and model labels. It is never written again: users' files are not.
test('a run, a cache, a baseline and labels of format 1 open whole', async () => {
  const project = createProject({})
  cpSync(join(repository, 'tests/fixtures/format-1'), project.dir, { recursive: true })
  renameSync(project.path('store'), project.path('.promptbench'))
  renameSync(project.path('kept.eval.ts.txt'), project.path('kept.eval.ts'))
  const cells = [{ score: { mean: 0.75 }, trials: { scored: 4 } }]

  const stored = JSON.parse((await project.command(['analyze', '--json'])).stdout)
  expect(stored).toMatchObject({ status: 'passed', warnings: [], evals: [{ cells }] })

  await project.evals()
  expect(project.summary()).toMatchObject({
    requests: { sent: 0, cached: 4 },
    evals: [{ cells, regressions: [{ status: 'passed' }] }],
  })
})
