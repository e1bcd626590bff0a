import { expect, test } from 'vitest'
import { createProject } from '../support/project.js'
import { startVendors } from '../support/vendors.js'

test('a client that is built before this package is imported is seen, and a provider by name reads .env', async () => {
  const server = await startVendors()
  const project = createProject({
    '.env': `ANTHROPIC_BASE_URL=${server.url}\nANTHROPIC_API_KEY=from-dotenv-0123\n`,
    'app.ts': `import OpenAI from 'openai'
      const client = new OpenAI({ baseURL: '${server.url}', apiKey: 'none' })
      export const answer = async (content) =>
        (await client.chat.completions.create({ model: 'm', messages: [{ role: 'user', content }] })).choices[0].message.content`,
    'a.eval.ts': `import { answer } from './app'
      import { describePrompt, expect, trial } from 'vitest-promptbench'
      const shared = { cases: [{ input: 'topic-1' }], trials: 2 }
      const body = () => trial('ok', ({ reply }) => expect(reply.text).toBe('ok topic-1'))
      describePrompt('app', { ...shared, run: ({ input }) => answer(input) }, body)
      describePrompt('named', { ...shared, prompts: { p: 'topic-1' }, models: ['anthropic:a'] }, body)`,
  })
  const { code, output } = await project.evals()

  expect(code, output).toBe(0)
  expect([project.summary().requests, server.requests.length]).toEqual([{ sent: 4, cached: 0 }, 4])
})
