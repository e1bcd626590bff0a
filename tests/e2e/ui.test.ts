import { expect, test } from 'vitest'
import { evalFile } from '../support/evals.js'
import { createProject } from '../support/project.js'

// It prints what the UI would be sent for each case, and stands in for `--ui` without starting its server.
const CONFIG = `
import { promptbench } from 'vitest-promptbench/plugin'
const asUi = { name: 'as-ui', configureVitest: ({ vitest }) => void (vitest.config.ui = Boolean(process.env.AS_UI)) }
const onTestCaseResult = (test) =>
  test.name.startsWith('c0') && console.log('CASE', JSON.stringify(test.meta()))
export default { plugins: [asUi, promptbench()], test: { reporters: [{ onTestCaseResult }] } }`

test('a case carries its scores, and under the UI also its prompt and replies', async () => {
  const project = createProject({
    'vitest.config.ts': CONFIG,
    'a.eval.ts': evalFile({ models: `[fake({ reply: 'ok then' })]`, count: 1 }),
  })
  const shown = async (env) => JSON.parse(/CASE (.*)/.exec((await project.evals(env)).stdout)![1])

  expect(await shown({})).toEqual({ promptbench: { scores: { ok: 1 } } })
  expect(await shown({ AS_UI: '1' })).toMatchObject({ Score: '1.00 (simulated)', Prompt: '[user]\nA 0' })
})
