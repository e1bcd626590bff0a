import { statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { evalFile, totals } from '../support/evals.js'
import { createProject } from '../support/project.js'

test('10,000 replies of 60 kB fit in a heap of a fraction of their size, and give a report that can be opened', async () => {
  const project = createProject({
    'a.eval.ts': evalFile({
      models: `[fake({ reply: ({ input, trial }) => (input.n + ' ' + trial).padEnd(60_000, ' lorem') })]`,
      count: 500,
      trials: 20,
      body: `trial('odd', ({ reply, input }) => expect(reply.text).toContain(input.n % 2 ? 'lorem' : 'ipsum'))`,
    }),
  })
  expect(await project.evals({ NODE_OPTIONS: '--max-old-space-size=256' })).toMatchObject({ code: 0 })
  expect(totals(project.summary())).toEqual({ scored: 10_000, errors: 0, pending: 0 })
  expect(statSync(project.path(project.runDir(), 'report.html')).size).toBeLessThan(25e6)
})
