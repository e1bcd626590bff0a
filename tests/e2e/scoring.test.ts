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
    ['an expect with no matcher', `expect(reply.text)`, /has no matcher/],
    ['an empty expectation', `expect(reply).toMatchDecision('')`, /toMatchDecision/],
    ['a hang', `return new Promise(() => {})`, /took over 1 ms/],
  ] as const
  let project, results, run

  beforeAll(async () => {
    const body = blocks
      .map(
        ([name, code]) =>
          `trial(${JSON.stringify(name)}, { timeout: ${name === 'a hang' ? 1 : 0} }, ({ reply }) => { ${code} })`,
      )
      .join('\n')
    const prelude = `
      import { expect as plainExpect } from 'vitest'
      const later = (value) => new Promise((resolve) => setImmediate(resolve, value))
      expect.extend({ toBeNever: () => ({ pass: false, message: () => 'never' }) })\n`
    project = createProject(
      {
        'a.eval.ts': IMPORTS + prelude + evalSource({ models: says('The apples are red.'), count: 1, body }),
        'b.eval.ts': evalFile({
          name: 'throws',
          models: says('ok'),
          body: `trial('ok', ({ input }) => {\ninput.missing.field })`,
        }),
        'c.eval.ts': evalFile({
          name: 'required',
          prompts: `{ r: '{{ n }}' }`,
          models: says('ok'),
          body: `trial('safe', { required: true }, ({ input }) => expect(input.n).toBe(0))`,
        }),
      },
      { keep: true },
    )
    run = await project.evals()
    results = project.journal().find((line) => line.type === 'trial' && line.eval === 'demo').criteria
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
    expect(evals.find(({ name }) => name === 'demo').cells[0]).toMatchObject({
      score: null,
      trials: { planned: 1, scored: 0, errors: 1, pending: 0 },
    })
    expect([run.code, status, problems]).toEqual([1, 'failed', []])
  })

  test('a block that throws is pointed at', () => {
    expect(run.output).toContain('b.eval.ts:4')
  })

  test('a required criterion fails its case', () => {
    expect(run.output).toMatch(/FAIL.*c1 · r · fake/)
    expect(run.output).not.toMatch(/c0 · r · fake/)
  })
})
