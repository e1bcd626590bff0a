import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createProject } from '../support/project.js'
import { eventually, useBrowser } from './browser.js'

const evals = `
import { describePrompt, expect, fake, trial } from 'vitest-promptbench'
const cases = Array.from({ length: 45 }, (_, n) => ({ input: '<b>Q' + n, expected: 'yes' }))
const model = fake({ reply: ({ messages }) => (messages.length > 1 ? 'yes' : 'no') })
describePrompt('ask', { prompts: { p: 'Answer.\\n{{ input }}' }, models: [model], cases, trials: 1 }, () => {
  trial('right', ({ reply, expected }) => expect(reply.text).toBe(expected))
})
`

const open = useBrowser()

test("a search's report leads with its held-out result and its diff", async () => {
  const project = createProject({ 'a.eval.ts': evals })
  expect((await project.command(['improve', 'ask', 'p'])).code).toBe(0)
  const page = await open(project.path(join(project.runDir(), 'report.html')))
  const card = page.locator('.verdict')
  await eventually(() => card.locator('h2').allTextContents()).toEqual([expect.stringMatching(/^Better on 30 cases/)])
  expect((await card.locator('ins').allTextContents()).join()).toContain('<b>Q')
})
