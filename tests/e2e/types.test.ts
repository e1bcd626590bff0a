import { expect, test } from 'vitest'
import { createProject } from '../support/project.js'
import { typeCheck } from '../support/type-check.js'

const SOURCE = `
import { expectTypeOf } from 'vitest'
import { dataset, describePrompt, expect, folder, gate, trial } from 'vitest-promptbench'
import { compare, interval, regression } from 'vitest-promptbench/stats'
import { z } from 'zod'

const Row = z.object({ caseId: z.string(), input: z.object({ request: z.string() }), expected: z.object({ decision: z.enum(['yes', 'no']) }) })

describePrompt('schema', { prompts: { short: '', long: '' }, cases: dataset('cases.jsonl', Row) }, ({ trial, gate }) => {
  trial('typed', { when: (testCase) => testCase.input.request !== '' }, ({ reply, input, expected, testCase, expect }) => {
    expectTypeOf(input).toEqualTypeOf<{ request: string }>()
    expectTypeOf(expected.decision).toEqualTypeOf<'yes' | 'no'>()
    expectTypeOf(testCase.id).toBeString()
    expectTypeOf(reply.json(z.object({ n: z.number() })).n).toBeNumber()
    expect(reply).not.toMatchDecision(expected.decision)
    // @ts-expect-error
    expected.decison
    // @ts-expect-error
    input.requst
    // @ts-expect-error
    expect(reply).toMatchDecison('yes')
  })
  // @ts-expect-error
  trial('options', { wieght: 2 }, () => 1)

  gate('typed', ({ short, long }, { cell }) => {
    expect(short.criterion('typed')).toBeNoWorseThan(long, { margin: 0.1 })
    // @ts-expect-error
    cell('lng', 'm')
    // @ts-expect-error
    expect(short).toBeat('long')
  })
  // @ts-expect-error
  gate('misspelt', ({ shrt }) => expect(shrt).toScoreAtLeast(0.8))
})

describePrompt('flat rows', { prompts: { a: '' }, cases: [{ id: 'x', city: 'Oslo', expected: 7 }] }, ({ trial }) => {
  trial('typed', ({ input, expected }) => {
    expectTypeOf(input.city).toBeString()
    expectTypeOf(expected).toBeNumber()
    // @ts-expect-error
    input.expected
  })
})

describePrompt('fetched', { prompts: { a: '' }, cases: async () => [{ input: { city: 'Oslo' } }] }, ({ trial }) => {
  trial('typed', ({ input }) => expectTypeOf(input).toEqualTypeOf<{ city: string }>())
})

describePrompt('untyped', { prompts: folder('prompts'), cases: dataset('cases.csv') }, (helpers) => {
  trial('imported', ({ reply, expected }) => expect(reply).toCoverFacts(expected.facts))
  gate('imported', ({ anything }) => expect(anything).toScoreAtLeast(0.8))
  helpers.gate('a folder', ({ anything }) => expect(anything).toScoreAtLeast(0.8, { on: 'low' }))
})

expectTypeOf(interval([[1, null]], { seed: 1 }).low).toBeNumber()
expectTypeOf(compare([[1]], [[0]]).diff.mean).toBeNumber()
expectTypeOf(regression([[1]], [[0]]).blocked).toBeBoolean()
`

test('a misspelt field or prompt name does not compile, and right ones do', async () => {
  expect(await typeCheck(createProject({ 'typed.eval.ts': SOURCE }))).toMatchObject({ code: 0, output: '' })
})
