import { describe, expect, test } from 'vitest'
import { evalFile, FULL_SIZE, totals } from '../support/evals.js'
import { config, createProject, until } from '../support/project.js'
import { slidingLimit } from '../support/rate-limit.js'
import { failure, KEY, startServer } from '../support/server.js'

const ALL = { scored: 1200, errors: 0, pending: 0 }
const fullSize = (parts = {}) =>
  createProject({ 'vitest.config.ts': config({ concurrency: 64 }), 'a.eval.ts': evalFile({ ...FULL_SIZE, ...parts }) })

describe('1,200 trials at concurrency 64', () => {
  test('under a limit of 100 requests a second, none is lost and few are refused', async () => {
    const admit = slidingLimit(100)
    const server = await startServer(() =>
      admit(performance.now()) ? { text: 'ok', delayMs: 200 } : failure(429, 'Slow down', {}, { 'retry-after': '1' }),
    )
    const project = fullSize()
    expect((await project.evals(server.env)).code).toBe(0)
    expect(totals(project.summary())).toEqual(ALL)
    const refused = server.requests.length - 1200
    expect(refused / server.requests.length).toBeLessThan(0.1)
    expect(project.failedAttempts()).toHaveLength(refused)
  })

  test('with 10% of requests reset or answered 503, none is lost and the scores stand', async () => {
    const server = await startServer(({ index, text }) => {
      if (index % 10 === 3) return index % 20 === 3 ? { reset: true } : failure(503, 'Overloaded')
      return text.endsWith('0') ? 'no' : 'ok'
    })
    const project = fullSize()
    expect((await project.evals(server.env)).code).toBe(0)
    const summary = project.summary()
    expect(totals(summary)).toEqual(ALL)
    for (const { score } of summary.evals[0].cells) expect(score.mean).toBeCloseTo(0.9, 10)
    const failed = project.failedAttempts()
    expect(failed).toHaveLength(server.requests.length - 1200)
    expect(failed.find(({ status }) => status === 503)).toMatchObject({
      formatVersion: 1,
      kind: 'transient',
      willRetry: true,
      trial: { eval: 'demo' },
    })
  })

  test.each([
    ['SIGKILL', 'the same command'],
    ['SIGKILL', 'resume'],
    ['SIGINT', 'the same command'],
    ['SIGINT', 'resume'],
  ] as const)('after %s half way, %s repeats only what was in flight', async (signal, then) => {
    const server = await startServer(({ index }) => {
      if (index === 600) first.child.kill(signal)
      return { text: 'ok', delayMs: 10 }
    })
    const project = fullSize()
    const first = project.startVitest(['run', '--project', 'evals'], server.env)
    const { code, output } = await first.done
    expect(code).not.toBe(0)
    if (signal === 'SIGINT') {
      expect(output).toContain(`promptbench resume ${project.runIds()[0]}`)
      expect(project.summary().status).toBe('incomplete')
    }

    const second = await (then === 'resume' ? project.command(['resume'], server.env) : project.evals(server.env))
    const summary = project.summary()
    expect([second.code, summary.status, totals(summary)]).toEqual([0, 'passed', ALL])
    expect(summary.requests.sent + summary.requests.cached).toBe(1200)
    expect(server.requests.length).toBeLessThanOrEqual(1264)
    expect(project.runIds()).toHaveLength(then === 'resume' ? 1 : 2)
  })

  test.each([
    ['a spent quota', failure(429, 'You exceeded your quota', { type: 'insufficient_quota' }), 'quota and billing'],
    ['a wrong key', failure(401, `Incorrect API key provided: ${KEY}`), 'Check OPENAI_API_KEY'],
    ['an unknown model', failure(404, 'No such model', { code: 'model_not_found' }), 'Check the model id'],
    [
      'a setting that every request is refused for',
      failure(400, 'temperature is not supported'),
      'temperature is not supported',
    ],
    ['nothing listening', undefined, 'ECONNREFUSED'],
  ])('%s stops the model, with one message and no key', async (_, answer, message) => {
    const server = await startServer(() => answer ?? 'ok')
    if (!answer) await server.close()
    const project = fullSize({ models: `['m']`, trials: 10 })
    const { code, output, flat } = await project.evals(server.env)

    expect([code, project.summary().status, totals(project.summary()).scored]).toEqual([1, 'failed', 0])
    // In the one failed test, and in the report under it.
    expect(output.match(/ FAIL /g)).toHaveLength(1)
    expect(output.match(/was stopped/g)).toHaveLength(2)
    expect(flat).toContain(message)
    // A 400 may be about one case, so five cases of 60 trials must fail alike first.
    expect(server.requests.length).toBeLessThanOrEqual(answer?.['status'] === 400 ? 300 + 64 : 128)
    expect(output + project.stored()).not.toContain(KEY)
  })
})

test('a real model with no key is an error that names the variable', async () => {
  const server = await startServer()
  const project = createProject({ 'a.eval.ts': evalFile() })
  const { code, flat } = await project.evals({ OPENAI_BASE_URL: server.url })
  expect(flat).toContain('set OPENAI_API_KEY')
  expect([code, server.requests.length, totals(project.summary()).scored]).toEqual([1, 0, 0])
})

test('one case that the server refuses errs alone, and a stopped model spares the other', async () => {
  const server = await startServer(({ body, text }) => {
    if (body.model === 'm2') return failure(403, 'Forbidden')
    return text.endsWith(' 7') ? failure(400, 'Context too long') : 'ok'
  })
  const project = fullSize()
  await project.evals(server.env)
  expect(totals(project.summary())).toEqual({ scored: 570, errors: 630, pending: 0 })
})

test('a slow model and a limited one do not starve a third', async () => {
  const done = () => server.requests.filter(({ body }) => body.model === 'quick').length === 40
  const server = await startServer(async ({ body }) => {
    if (body.model === 'slow') await until(done)
    return body.model === 'limited' && !done() ? failure(429, 'Slow down', {}, { 'retry-after-ms': '50' }) : 'ok'
  })
  const project = createProject({ 'a.eval.ts': evalFile({ models: `['slow', 'limited', 'quick']`, count: 40 }) })
  await project.evals({ ...server.env, PROMPTBENCH_CONCURRENCY: '6' })
  expect(totals(project.summary()).scored).toBe(120)
})

test('a request is timed without its wait for a turn, and one that hangs is aborted and tried again', async () => {
  const server = await startServer(({ index }) => (index === 0 ? new Promise(() => {}) : { text: 'ok', delayMs: 100 }))
  const project = createProject({ 'a.eval.ts': evalFile({ count: 30 }) })
  await project.evals({ ...server.env, PROMPTBENCH_CONCURRENCY: '1', PROMPTBENCH_TIMEOUT_MS: '2000' }, [
    '--testTimeout=50',
  ])

  expect(totals(project.summary()).scored).toBe(30)
  expect(project.failedAttempts()).toMatchObject([{ kind: 'timeout', willRetry: true }])
  expect(server.requests[0].isAborted).toBe(true)
})

describe('MAX_COST', () => {
  const models = (settings = '') => `[openai('m', { price: { input: 10, output: 100 }, ${settings} })]`
  // $0.0101 a reply.
  const usage = { input: 10, output: 100 }

  test.each(['', 'maxTokens: 100'])('stops under the cap with { %s }, and the run resumes', async (settings) => {
    const server = await startServer(() => ({ text: 'ok', usage, delayMs: 20 }))
    const project = fullSize({ models: models(settings), trials: 1 })
    const capped = await project.evals({ ...server.env, PROMPTBENCH_MAX_COST: '0.5' })

    const summary = project.summary()
    expect([capped.code, summary.status]).toEqual([1, 'incomplete'])
    expect(capped.flat).toContain('cost cap')
    expect(server.requests.length).toBeGreaterThanOrEqual(47)
    expect(server.requests.length).toBeLessThanOrEqual(49)
    expect(totals(summary)).toEqual({
      scored: server.requests.length,
      errors: 0,
      pending: 120 - server.requests.length,
    })
    expect(summary.evals[0].verdicts[0].winner).toBeNull()

    expect((await project.command(['resume'], server.env)).code).toBe(0)
    expect(server.requests).toHaveLength(120)
    expect(project.summary().spending.candidate.spentUsd).toBeCloseTo(120 * 0.0101)
  })

  test('is refused for a model with no price', async () => {
    const server = await startServer()
    const project = createProject({ 'a.eval.ts': evalFile({ models: `['gpt-4o']` }) })
    const { code, flat } = await project.evals({ ...server.env, PROMPTBENCH_MAX_COST: '1' })
    expect(flat).toContain('price is not known')
    expect([code, server.requests.length]).toEqual([1, 0])
  })
})
