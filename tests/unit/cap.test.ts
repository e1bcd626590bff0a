import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Budget } from '../../src/broker/budget.js'
import { seededRandom } from '../../src/core/seeded.js'
import { readAnswer } from '../../src/providers/answer.js'
import { after, clockedBroker, fail, reply, settled, states, useFakeClock } from '../support/clocked-broker.js'
import { PRICE as price } from '../support/routes.js'

test('the budget holds a request back while those in flight may leave room, and refuses it when none can', () => {
  const budget = new Budget(1)
  const settle = budget.reserve(0.7)
  expect([budget.fits(0.3), budget.fits(0.4)]).toEqual(['now', 'later'])
  settle(0.5)
  expect([budget.spentUsd, budget.fits(0.5), budget.fits(0.6), budget.fits(0)]).toEqual([0.5, 'now', 'never', 'now'])
  expect(new Budget(undefined).fits(1e9)).toBe('now')
})

describe('under a cap', () => {
  test.each([undefined, 100])(
    'replies of $0.0101 stop short of $0.50, with an output limit of %s',
    async (outputLimit) => {
      useFakeClock()
      const { ask, budget, records } = clockedBroker({ cap: 0.5 })
      const { answered } = states(await settled(ask(120, () => after(20).then(() => reply()), { price, outputLimit })))
      expect(answered).toBe(outputLimit ? 49 : 48)
      expect(budget.spentUsd).toBeCloseTo(answered * 0.0101)
      expect(records.find(({ type }) => type === 'stop').message).toContain('The cost cap of $0.5')
    },
  )

  test('a limit that the server does not keep stops being trusted, and a filtered request opens no gate', async () => {
    useFakeClock()
    const { ask, budget } = clockedBroker({ cap: 1 })
    const answer = (n) =>
      after(20).then(() => (n === 0 ? fail({ status: 400, code: 'content_filter' }) : reply(10, 2000)))
    await settled(ask(100, answer, { price, outputLimit: 10 }))
    expect(budget.spentUsd).toBeLessThanOrEqual(1)
  })

  test('attempts that never tell their length are guessed ever longer', async () => {
    useFakeClock()
    const { ask, records } = clockedBroker({ cap: 1 })
    await settled(ask(100, () => fail({ code: 'ECONNRESET' }), { price: { input: 0, output: 100 } }))
    expect(records.flatMap(({ billedUsd }) => billedUsd ?? [])).toEqual([0.0256, 0.1024, 0.4096])
  })
})

const http = (status, body) =>
  readAnswer('chat', { status, text: typeof body === 'string' ? body : JSON.stringify(body) })
const ending = (finish_reason, content, usage?) =>
  http(200, { choices: [{ finish_reason, message: { content } }], usage })

/** What a server does with a request, whether it bills it, and whether it tells the usage. */
const BEHAVIOURS = [
  { bills: true, tells: true, act: (usage) => ending('stop', 'ok', usage) },
  { bills: true, tells: true, act: (usage) => ending('abort', 'o', usage) },
  { bills: true, tells: true, act: (usage) => ending(null, null, usage) },
  { bills: true, tells: true, act: (usage) => http(200, { error: { code: 'server_error' }, usage }) },
  { bills: true, tells: true, act: (usage) => ending('MALFORMED_FUNCTION_CALL', null, usage) },
  { bills: true, act: () => ending('stop', 'ok') },
  { bills: true, act: () => ending('abort', 'o') },
  { bills: true, act: () => http(200, '{"choices":[{"mess') },
  { bills: true, act: () => http(200, '<html>') },
  { bills: true, act: () => http(504, 'Gateway Timeout') },
  { bills: true, act: () => http(400, { error: { code: 'tool_use_failed' } }) },
  { bills: true, act: () => fail({ code: 'ECONNRESET' }) },
  { bills: true, act: () => new Promise(() => {}) },
  { bills: false, act: () => http(429, 'Slow down') },
  { bills: false, act: () => http(503, 'Overloaded') },
  { bills: false, act: () => http(400, 'Too long') },
]

test('over random mixes of faults, the bill passes the cap by no more than the manual says', async () => {
  useFakeClock()
  const scenario = fc.record({
    mix: fc.array(fc.constantFrom(...BEHAVIOURS), { minLength: 1, maxLength: 5 }),
    cap: fc.integer({ min: 5, max: 150 }).map((cents) => cents / 100),
    concurrency: fc.constantFrom(1, 4, 32),
    longest: fc.integer({ min: 50, max: 1500 }),
    hasLimit: fc.boolean(),
    seed: fc.nat(),
  })
  let capped = 0
  const holds = fc.asyncProperty(scenario, async ({ mix, cap, concurrency, longest, hasLimit, seed }) => {
    const random = seededRandom(String(seed))
    const bill = { usd: 0, requests: 0, untoldUsd: 0, dearestUsd: 0 }
    async function server() {
      const { bills, tells, act } = mix[Math.floor(random() * mix.length)]
      const usage = { prompt_tokens: 12, completion_tokens: Math.ceil(random() * longest) }
      const usd = bills ? (12 * price.input + usage.completion_tokens * price.output) / 1e6 : 0
      bill.usd += usd
      bill.requests += Number(bills)
      bill.untoldUsd += tells ? 0 : usd
      bill.dearestUsd = Math.max(bill.dearestUsd, usd)
      await after(random() * 500)
      return act(usage)
    }
    const { ask, records, budget } = clockedBroker({ cap, concurrency, retries: 2, timeoutMs: 1000 })
    const outputLimit = hasLimit ? longest : undefined
    await settled(Promise.all(['m1', 'm2'].map((name) => ask(25, server, { name, price, outputLimit }))))

    const inFlightUsd = hasLimit ? 0 : concurrency * bill.dearestUsd
    expect(budget.spentUsd).toBeLessThanOrEqual(cap + inFlightUsd + 1e-9)
    expect(bill.usd).toBeLessThanOrEqual(cap + inFlightUsd + (hasLimit ? 0 : bill.untoldUsd) + 1e-9)
    expect(records.filter(({ type }) => type === 'reply' || type === 'charge')).toHaveLength(bill.requests)
    capped += Number(records.some(({ type }) => type === 'stop'))
  })
  await fc.assert(holds, { seed: 13, numRuns: 200 })
  expect(capped).toBeGreaterThan(100)
})
