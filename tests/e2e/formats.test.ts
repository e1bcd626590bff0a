import { cpSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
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

// See the fixture's README. A failure here means that users would lose, or pay again for, what they stored.
describe('what version 0.1 stored for real models', () => {
  const fixture = join(repository, 'tests/fixtures/release-0.1')
  const parse = (text) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  const expected = (name) => parse(readFileSync(join(fixture, 'expected', name), 'utf8'))
  const results = expected('results.jsonl')
  const OFFLINE = { PROMPTBENCH_OFFLINE: '1' }

  /** The journal and the cache hold the same replies, so each is tested without the other. */
  function projectWithout(folder) {
    const project = createProject({})
    cpSync(join(fixture, 'project'), project.dir, { recursive: true })
    renameSync(project.path('store'), project.path('.promptbench'))
    renameSync(project.path('evals/paid.eval.ts.txt'), project.path('evals/paid.eval.ts'))
    rmSync(project.path('.promptbench', folder), { recursive: true })
    return project
  }

  function expectWhole({ evals, problems, warnings }) {
    const errors = evals.flatMap(({ name, cells }) =>
      cells.flatMap((cell) => cell.errors.map(({ message }) => `${name} on ${cell.model}: ${message}`)),
    )
    expect([...problems, ...warnings, ...errors]).toEqual([])
    expect(evals).toMatchObject(results)
  }

  test('every cache key is the same, and the baselines and labels still fit', async () => {
    const project = projectWithout('runs')
    const { code } = await project.evals(OFFLINE)
    const summary = project.summary()

    expectWhole(summary)
    expect(summary.requests).toMatchObject({ sent: 0, cached: 56 })
    // Any other kind would say that the requests, the grading or the cases differ from the baseline's.
    expect(summary.evals.map(({ regressions }) => regressions.map(({ kind }) => kind))).toEqual(
      results.map(({ cells }) => cells.map(() => 'not-measured')),
    )
    expect(code).toBe(0)
  })

  test('the run is reported, exported and resumed from its own folder', async () => {
    const project = projectWithout('cache')
    const [id] = project.runIds()

    expect(await project.command(['report'])).toMatchObject({ code: 0, stderr: '' })
    expectWhole(project.summary())
    const rows = expected('export.jsonl')
    expect(project.read(join(project.runDir(), 'report.html'))).toContain('responses-settings')
    expect(parse((await project.command(['export'])).stdout)).toMatchObject(rows)

    const resumed = await project.command(['resume', '--json'], OFFLINE)
    expect(resumed).toMatchObject({ code: 0, stderr: '' })
    const summary = JSON.parse(resumed.stdout)
    expectWhole(summary)
    expect(summary).toMatchObject({ id, status: 'passed', requests: { sent: 55 } })
  })
})
