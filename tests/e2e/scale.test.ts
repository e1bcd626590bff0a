import { statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { evalFile, totals } from '../support/evals.js'
import { createProject } from '../support/project.js'

test('2,500 replies of 60 kB fit in a heap that is smaller than they are, and give a report that can be opened', async () => {
  const project = createProject({
    'a.eval.ts': evalFile({
      models: `[fake({ reply: ({ input, trial }) => (input.n + ' ' + trial).padEnd(60_000, ' lorem') })]`,
      count: 125,
      trials: 20,
      body: `trial('odd', ({ reply, input }) => expect(reply.text).toContain(input.n % 2 ? 'lorem' : 'ipsum'))`,
    }),
  })
  expect(await project.evals({ NODE_OPTIONS: '--max-old-space-size=112' })).toMatchObject({ code: 0 })
  expect(totals(project.summary())).toEqual({ scored: 2500, errors: 0, pending: 0 })
  expect(statSync(project.path(project.runDir(), 'report.html')).size).toBeLessThan(25e6)
})
