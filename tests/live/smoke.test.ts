import { expect, test } from 'vitest'
import { evalFile } from '../support/evals.js'
import { createProject } from '../support/project.js'

const {
  OPENAI_BASE_URL = '',
  OPENAI_API_KEY = '',
  LIVE_MODEL = 'gpt-5.6-luna',
  LIVE_APIS = 'chat,responses',
} = process.env
const apis = LIVE_APIS.split(',')

test('20 requests to a real server are read, counted and cached', async () => {
  expect(OPENAI_API_KEY, 'Set OPENAI_API_KEY, and OPENAI_BASE_URL for a server other than OpenAI').not.toBe('')
  const project = createProject({
    'live.eval.ts': evalFile({
      prompts: `{ sum: 'What is {{ n }} + 10? Answer in one short sentence.' }`,
      models: `${JSON.stringify(apis)}.map((api) => openai(${JSON.stringify(LIVE_MODEL)}, { name: api, api, maxTokens: 400 }))`,
      count: 10 / apis.length,
      trials: 2,
      body: `trial('sum', ({ reply, input }) => expect(reply).toMatchNumber(input.n + 10))`,
    }),
  })
  const env = { OPENAI_BASE_URL, OPENAI_API_KEY, PROMPTBENCH_CONCURRENCY: '2' }

  const { code, output } = await project.evals(env)
  console.log(output)
  expect(code).toBe(0)
  expect(project.summary().requests).toEqual({ sent: 20, cached: 0 })
  for (const reply of project.journal().filter(({ type }) => type === 'reply')) {
    if (reply.outcome === 'answered') expect(reply.text).toMatch(/\w/)
    expect(reply.usage.outputTokens).toBeGreaterThan(0)
    expect(reply.latencyMs).toBeGreaterThan(0)
    expect(reply.returnedModel).toBeTruthy()
  }

  await project.evals(env)
  expect(project.summary().requests).toEqual({ sent: 0, cached: 20 })
})
