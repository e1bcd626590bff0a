import { expect, test } from 'vitest'
import { evalFile } from '../support/evals.js'
import { createProject } from '../support/project.js'
import { KEY, startServer } from '../support/server.js'

test('each endpoint gets its own key and its own fields, and no key is kept', async () => {
  const echo = ({ headers }) => `ok ${headers.authorization}`
  const [fromEnv, inCode, inRegistry, keyless] = await Promise.all([1, 2, 3, 4].map(() => startServer(echo)))
  const keys = { code: 'code-key-0123456789', registry: 'registry-key-0123456789', query: 'query-key-0123456789' }
  const project = createProject({
    'evals/models.yaml': `
models:
  listed: { model: big, baseURL: "${inRegistry.url}", apiKeyEnv: OTHER_TOKEN, settings: { temperature: 0.2 } }
  off: { enabled: false }`,
    'a.eval.ts': evalFile({
      count: 1,
      prompts: `{ a: [{ role: 'system', content: 'Be brief.' }, { role: 'user', content: 'A {{ n }}' }] }`,
      models: `[
        openai('m', { api: 'responses', maxTokens: 50, reasoningEffort: 'low' }),
        openai('m', { name: 'coded', baseURL: '${inCode.url}?key=${keys.query}', apiKey: '${keys.code}', maxTokens: 50, topP: 0.5 }),
        openai('m', { name: 'keyless', baseURL: '${keyless.url}' }),
        'listed', 'off']`,
    }),
  })
  const env = {
    ...fromEnv.env,
    OTHER_TOKEN: keys.registry,
    OPENAI_ORG_ID: 'org-1',
    OPENAI_PROJECT_ID: 'proj-1',
    OPENAI_CUSTOM_HEADERS: 'x-team: 1',
  }
  const { code, output } = await project.evals(env)
  expect(code).toBe(0)

  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'A 0' },
  ]
  expect(fromEnv.requests).toMatchObject([
    { path: '/v1/responses', headers: { authorization: `Bearer ${KEY}`, 'openai-organization': 'org-1' } },
  ])
  expect(fromEnv.requests[0].body).toEqual({
    model: 'm',
    input: messages.map((message) => ({ type: 'message', ...message })),
    store: false,
    max_output_tokens: 50,
    reasoning: { effort: 'low' },
  })
  expect(inCode.requests).toMatchObject([
    { path: `/v1/chat/completions?key=${keys.query}`, headers: { authorization: `Bearer ${keys.code}` } },
  ])
  expect(inCode.requests[0].body).toEqual({ model: 'm', messages, max_tokens: 50, top_p: 0.5 })
  expect(inRegistry.requests[0].headers.authorization).toBe(`Bearer ${keys.registry}`)
  expect(inRegistry.requests[0].body).toEqual({ model: 'big', messages, temperature: 0.2 })
  expect(keyless.requests[0].headers.authorization).toBeUndefined()
  for (const { requests } of [inCode, inRegistry, keyless])
    expect(JSON.stringify(requests[0].headers)).not.toMatch(/org-1|proj-1|x-team|test-key/)

  for (const key of [KEY, ...Object.values(keys)]) expect(output + project.stored()).not.toContain(key)
  expect(project.manifest().evals[0].models.map(({ name, returned }) => [name, ...returned])).toEqual([
    ['m', 'm-2026'],
    ['coded', 'm-2026'],
    ['keyless', 'm-2026'],
    ['listed', 'big-2026'],
  ])
})

test("a reply's or a server's text stays text in the terminal and in CI logs", async () => {
  const hostile = 'x\n::error::forged\n\x1B[2J\x1B]0;title\x07'
  const server = await startServer(({ text }) =>
    text === 'A 0' ? hostile : { status: 400, body: { error: { message: hostile } } },
  )
  const project = createProject({
    'a.eval.ts': evalFile({
      body: `trial('ok', { required: true }, ({ reply }) => ({ score: 0, reason: reply.text }))`,
    }),
  })
  const { output } = await project.evals({ ...server.env, GITHUB_ACTIONS: 'true' })
  expect(output).toContain('forged')
  expect(output).not.toMatch(/^\s*::error::forged/m)
  expect(output).not.toContain('\x1B')
})
