import { expect, test } from 'vitest'
import { IMPORTS, journalOf, one } from '../support/application.js'
import { createProject } from '../support/project.js'
import { failure, startServer } from '../support/server.js'

const OWN_KEY = 'written-in-code-9876543210'

const head = (url) =>
  IMPORTS +
  `import { createOpenAI } from '@ai-sdk/openai'
  const sdk = createOpenAI({ baseURL: '${url}', apiKey: '${OWN_KEY}' })
  const prompts = { a: 'A {{ n }}' }\n`

test('AI SDK models call tools on both APIs, and are cached under a label', async () => {
  const server = await startServer(({ text }) =>
    text.includes('noon')
      ? { text: 'ok', usage: { input: 1000, output: 100, cached: 800 } }
      : { toolCalls: [{ name: 'clock', arguments: {} }] },
  )
  const options = `cacheKey: 'loopback', price: { input: 1, cachedInput: 0.1, output: 10 }`
  const source = (temperature) =>
    head(server.url) +
    one(
      'sdk',
      `prompts, trials: 2, tools: { clock: { handler: () => 'noon' } }, models: [
        aiSdk(sdk.chat('chat'), { ${options}, seed: 7, temperature: ${temperature} }),
        aiSdk(sdk.responses('responses'), { ${options}, topK: 5 }),
        sdk.chat('bare'),
      ]`,
    )
  const project = createProject({ 'a.eval.ts': source(0) })
  await project.evals()
  const { faults, replies, warnings } = journalOf(project)
  expect(faults('sdk')).toEqual(Array(6).fill(''))
  expect(project.summary().requests).toEqual({ sent: 12, cached: 0 })
  for (const model of ['chat', 'responses']) {
    expect(replies('sdk').find(({ askedModel, text }) => askedModel === model && text)).toMatchObject({
      usage: { totalTokens: 1100, cachedTokens: 800 },
      billedUsd: expect.closeTo(0.00128, 8),
      returnedModel: `${model}-2026`,
    })
  }
  expect(new Set(server.requests.map(({ body }) => body.seed))).toEqual(new Set([7, 8, undefined]))
  expect(warnings('sdk').toSorted((a, b) => a.localeCompare(b))).toEqual([
    expect.stringContaining('bare: Its replies are not cached'),
    'responses: topK is not supported',
  ])

  await project.evals()
  expect(project.summary().requests).toEqual({ sent: 4, cached: 8 })
  project.write('a.eval.ts', source(1))
  await project.evals()
  expect(project.summary().requests).toEqual({ sent: 8, cached: 4 })
  expect(server.requests).toHaveLength(24)
})

test('an AI SDK model can judge, its errors are read like any, and each specification has its usage read', async () => {
  const seen = (model) => server.requests.filter(({ body }) => body.model === model)
  const server = await startServer(({ body: { model }, headers }) => {
    if (model === 'judge') return '{"reasoning":"fine","verdict":"pass"}'
    if (model === 'limited' && seen(model).length === 1)
      return failure(429, 'slow down', {}, { 'retry-after-ms': '10' })
    if (model === 'spent') return failure(429, 'no credit', { type: 'insufficient_quota' })
    if (model === 'denied') return failure(401, `bad key ${headers.authorization}`)
    return `ok ${headers.authorization}`
  })
  const handmade = (version, finishReason, usage) =>
    `prompts, models: [{ specificationVersion: '${version}', provider: 'own', modelId: '${version}',
      doGenerate: async () => (${JSON.stringify({
        content: [
          { type: 'reasoning', text: 'hm' },
          { type: 'text', text: 'ok' },
        ],
        finishReason,
        usage,
      })}) }]`
  const project = createProject({
    'a.eval.ts':
      head(server.url) +
      ['limited', 'spent', 'denied'].map((name) => one(name, `prompts, models: [sdk.chat('${name}')]`)).join('') +
      one('keyless', `prompts, models: [createOpenAI({ baseURL: '${server.url}' }).chat('keyless')]`) +
      one(
        'judged',
        `prompts, models: [fake({ reply: 'ok' })]`,
        `trial('good', ({ reply }) => expect(reply).toPassJudge(judge({ model: sdk.chat('judge'), criteria: 'It is good.' })))`,
      ) +
      one('v1', handmade('v1', 'stop', {})) +
      one(
        'v2',
        handmade('v2', 'length', { inputTokens: 9, outputTokens: 4, cachedInputTokens: 2, reasoningTokens: 1 }),
      ) +
      one(
        'v4',
        handmade(
          'v4',
          { unified: 'length' },
          { inputTokens: { total: 9, cacheRead: 2 }, outputTokens: { total: 4, reasoning: 1 } },
        ),
      ),
  })
  const { output, flat } = await project.evals()
  const { faults, replies } = journalOf(project)

  expect([faults('limited'), seen('limited').length]).toEqual([[''], 2])
  expect([faults('spent'), seen('spent').length]).toEqual([[expect.stringContaining('quota and billing')], 1])
  expect(faults('denied')).toEqual([expect.stringContaining('was stopped: bad key Bearer [key]')])
  expect(faults('keyless')).toEqual([expect.stringMatching(/was stopped.*OPENAI_API_KEY/)])
  expect([faults('judged'), seen('judge').length]).toEqual([[''], 1])
  expect(flat).toContain('v1 is not an AI SDK language model')
  const usage = { inputTokens: 9, cachedTokens: 2, outputTokens: 4, reasoningTokens: 1, totalTokens: 13 }
  for (const version of ['v2', 'v4'])
    expect(replies(version)).toMatchObject([{ text: 'ok', outcome: 'truncated', usage }])
  expect(output + project.stored()).not.toContain(OWN_KEY)
  expect(JSON.stringify(project.failedAttempts())).not.toContain('A 1')
})
