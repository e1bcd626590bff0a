import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { evalFile, evalSource, IMPORTS } from '../support/evals.js'
import { createProject } from '../support/project.js'

const says = (text) => `[fake({ reply: ${JSON.stringify(text)} })]`

describe('what a block gives', () => {
  const blocks = [
    ['a passing matcher', `expect(reply.text).toContain('apples')`, 1],
    ['a failing matcher', `expect(reply.text).toContain('pears')`, 0],
    ['a negated matcher', `expect(reply.text).not.toMatch(/sorry/i)`, 1],
    ['a chai property', `expect(reply.text === '').to.be.false`, 1],
    ['a failing chai property', `expect(reply.text === '').to.be.true`, 0],
    ['a chai chain', `expect([1, 2]).to.be.an('array').that.includes.members([1])`, 1],
    ['a failing custom matcher', `expect(reply.text).toBeNever()`, 0],
    ['a failure that ends the block', `expect(1).toBe(2); throw new Error('not reached')`, 0],
    ['a grader', `expect(reply).toCoverFacts(['apples are red', 'pears are green'])`, 0.5],
    [
      'a grader that lets the block go on',
      `expect(reply).toCoverFacts(['apples are red', 'pears are green']); return 0.25`,
      0.25,
    ],
    ['a negated grader', `expect(reply).not.toCoverFacts(['apples are red', 'pears are green'])`, 1],
    [
      'a grader under resolves',
      `return expect(Promise.resolve(reply)).resolves.toCoverFacts(['apples are red', 'pears are green'])`,
      0.5,
    ],
    ['a number', `return 0.3`, 0.3],
    ['a score with a reason', `return { score: 0.7, reason: 'so-so' }`, 0.7],
    ['resolves', `return expect(Promise.resolve(1)).resolves.toBe(1)`, 1],
    ['rejects', `return expect(Promise.reject(new Error('x'))).rejects.toThrow('x')`, 1],
    ['a forgotten await', `expect(later(1)).resolves.toBe(2)`, 0],
    ['a forgotten await on rejects', `expect(later(1)).rejects.toThrow()`, 0],
    ['a forgotten await beside a pass', `expect(1).toBe(1); expect(later(1)).resolves.toBe(2)`, 0],
    ['a soft failure', `expect.soft(1).toBe(2); expect(1).toBe(1)`, 0],
    ['a soft failure with a forgotten await', `expect.soft(later(1)).resolves.toBe(2)`, 0],
    ["a soft failure of Vitest's own expect", `expect(1).toBe(1); plainExpect.soft(1).toBe(2)`, 0],
    ['a poll', `return expect.poll(() => 1).toBe(1)`, 1],
    ['an inline snapshot', `expect(reply.outcome).toMatchInlineSnapshot('"answered"')`, 1],
    ['an asymmetric matcher', `expect({ a: reply.text }).toEqual({ a: expect.stringContaining('red') })`, 1],
    ['a reply without JSON', `reply.json(); return 1`, 0],
    ['a score above 1', `return 7`, /0.*1/],
    ['a boolean', `expect(1).toBe(1); return false`, /boolean/],
    ['a throw', `throw new Error('broken block')`, /broken block/],
    ['no assertion', ``, /asserted nothing/],
    ['an expect with no matcher', `expect(reply.text)`, /asserted nothing/],
    ['an empty expectation', `expect(reply).toMatchDecision('')`, /toMatchDecision/],
    ['a hang', `return new Promise(() => {})`, /took over 1500 ms/],
  ] as const
  let project, results, run

  beforeAll(async () => {
    const body = blocks
      .map(([name, code]) => `trial(${JSON.stringify(name)}, { timeout: 1500 }, ({ reply }) => { ${code} })`)
      .join('\n')
    const prelude = `
      import { expect as plainExpect } from 'vitest'
      const later = (value) => new Promise((resolve) => setTimeout(resolve, 20, value))
      expect.extend({ toBeNever: () => ({ pass: false, message: () => 'never' }) })\n`
    project = createProject(
      { 'a.eval.ts': IMPORTS + prelude + evalSource({ models: says('The apples are red.'), count: 1, body }) },
      { keep: true },
    )
    run = await project.evals()
    results = project.journal().find(({ type }) => type === 'trial').criteria
  })
  afterAll(() => project.remove())

  test.each(blocks)('%s', (name, _code, wanted) => {
    const result = results.find((one) => one.name === name)
    expect(result).toMatchObject(
      typeof wanted === 'number'
        ? { state: 'scored', score: wanted }
        : { state: 'error', reason: expect.stringMatching(wanted) },
    )
  })

  test('a reply with an erred criterion has no total, and fails the run without other noise', () => {
    const { status, problems, evals } = project.summary()
    expect(evals[0].cells[0]).toMatchObject({ score: null, trials: { planned: 1, scored: 0, errors: 1, pending: 0 } })
    expect([run.code, status, problems]).toEqual([1, 'failed', []])
  })
})

test('weights, `when` and a low score: a measurement, not a failure', async () => {
  const project = createProject({
    'a.eval.ts': evalFile({
      models: says('{"n": 1}'),
      body: `
        trial('heavy', { weight: 3 }, () => 0)
        trial('json', ({ reply }) => expect(reply.json().n).toBe(1))
        trial('first only', { weight: 4, when: ({ id }) => id === 'c0' }, () => 1)`,
    }),
  })
  const { code, output } = await project.evals()
  const { requests, status, evals } = project.summary()

  expect([code, status, requests]).toEqual([0, 'passed', { sent: 2, cached: 0 }])
  expect(evals[0].cells[0].score.mean).toBeCloseTo((5 / 8 + 1 / 4) / 2)
  expect(evals[0].cells[0].simulated).toBe(true)
  expect(output).toContain('fake (simulated)')
})

test('one case that throws leaves the other four, points at the line, and can be tolerated', async () => {
  const source = (more) =>
    evalFile({
      models: says('ok'),
      count: 5,
      more,
      body: `trial('ok', ({ input }) => {\nif (input.n === 2) input.missing.field\nreturn 1 })`,
    })
  const project = createProject({ 'a.eval.ts': source('') })

  const strict = await project.evals()
  expect(strict.code).toBe(1)
  expect(strict.output).toContain('a.eval.ts:4')
  expect(project.summary().evals[0].cells[0]).toMatchObject({ score: { mean: 1 }, trials: { scored: 4, errors: 1 } })

  project.write('a.eval.ts', source('maxErrorRate: 0.2'))
  expect((await project.evals()).code).toBe(0)
})

test('a required criterion fails its case', async () => {
  const project = createProject({
    'a.eval.ts': evalFile({
      models: says('ok'),
      body: `trial('safe', { required: true }, ({ input }) => expect(input.n).toBe(0))`,
    }),
  })
  const { code, output } = await project.evals()
  expect([code, project.summary().status]).toEqual([1, 'failed'])
  expect(output).toMatch(/FAIL.*c1 · a · fake/)
  expect(output).not.toMatch(/c0 · a · fake/)
})

test('every fault in the inputs shows at once, before a request, and spares the other evals', async () => {
  const project = createProject({
    'prompts/a.md': 'Hello\n{{ nme }}',
    'prompts/b.md': '{{ q }} {{ expected }}',
    'cases.csv': 'q,expected\nprice?,1,200\nfine,2\n',
    'a.eval.ts':
      IMPORTS +
      `describePrompt('bad', { prompts: folder('prompts'), cases: dataset('cases.csv'), models: [fake({ reply() { console.log('ASKED'); return '' } })], trails: 2 }, () => {})\n` +
      evalSource({
        name: 'uneven',
        models: says('ok'),
        prompts: `{ a: '{{ n }}', b: 'nothing' }`,
        more: 'parity: true',
      }) +
      evalSource({ name: 'good', models: says('ok') }),
  })
  const { code, output } = await project.evals()

  expect(code).toBe(1)
  for (const fault of [
    'prompts/a.md:2',
    'prompts/b.md:1',
    'cases.csv:2',
    'no option `trails`',
    'no trial block',
    'the prompt "b"',
  ])
    expect(output).toContain(fault)
  expect(output).not.toContain('ASKED')
  expect(project.summary()).toMatchObject({ status: 'failed', evals: [{ name: 'good' }] })
})

test('replay serves each row once, and sets the number of trials', async () => {
  const rows = ['c0', 'c1'].flatMap((id) => ['ok', 'no'].map((text) => JSON.stringify({ prompt: 'a', case: id, text })))
  const project = createProject({
    'replies.jsonl': rows.join('\n'),
    'a.eval.ts': evalFile({ models: `[replay('replies.jsonl')]`, trials: 'undefined' }),
  })

  expect((await project.evals()).code).toBe(0)
  expect(project.summary().evals[0].cells[0]).toMatchObject({
    score: { mean: 0.5 },
    trials: { planned: 4, scored: 4 },
    simulated: false,
    costUsd: null,
  })

  expect((await project.evals({ PROMPTBENCH_TRIALS: '3' })).code).toBe(1)
  expect(project.summary().evals[0].cells[0].trials).toMatchObject({ scored: 4, errors: 2 })
})

test('a fake is seeded: the same run twice, and another with another seed', async () => {
  const project = createProject({
    'a.eval.ts': evalFile({
      models: `[fake({ reply: ({ random }) => String(random()) })]`,
      trials: 3,
      body: `trial('x', ({ reply }) => Number(reply.text))`,
    }),
  })
  const cellsWith = async (env) => {
    await project.evals(env)
    return project.summary().evals[0].cells
  }
  const first = await cellsWith({})
  expect(new Set(project.journal().flatMap(({ text }) => text ?? [])).size).toBe(6)
  expect(await cellsWith({ PROMPTBENCH_CONCURRENCY: '1' })).toEqual(first)
  expect(await cellsWith({ PROMPTBENCH_SEED: '2' })).not.toEqual(first)
})
