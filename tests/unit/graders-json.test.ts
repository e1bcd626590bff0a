import fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { findJson } from '../../src/graders/json.js'
import { toMatchSchema } from '../../src/graders/schema.js'
import { toBeValidJson } from '../../src/graders/valid-json.js'

test.each([
  ['null', null],
  ['{"note":"pick [a, ]"}', { note: 'pick [a, ]' }],
  ['```json\r\n{"a":1}\r\n```', { a: 1 }],
  ['```js\nf({"b":2})\n```\n```\n{"a":1}\n```', { a: 1 }],
  ['As [1] and {name} say: {"a":"}"}. Done.', { a: '}' }],
  ['The ids are: [1, 2]', [1, 2]],
])('finds the JSON in %j', (text, value) => {
  expect(findJson(text)).toEqual({ value })
})

test.each(['', 'See [1].', '{"a":1,}', "{'a':1}", '{"a":{"b":1},"c":"cut', '{a: {"b":1}}', '[{"a":1},{"a"'])(
  'finds none in %j, and repairs nothing',
  (text) => expect(findJson(text)).toBeUndefined(),
)

test('any object comes back unchanged, bare, fenced or in prose', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.nat(2), (value, indent) => {
      const json = JSON.stringify({ value }, null, indent)
      for (const text of [json, `Sure:\n\`\`\`json\n${json}\n\`\`\``, `It is ${json}, I think.`]) {
        expect(JSON.stringify(findJson(text)?.value)).toBe(JSON.stringify({ value }))
      }
    }),
    { seed: 3, numRuns: 500 },
  )
})

test('a fence fails the strict grader, which says why, and not the schema', () => {
  const fenced = '```json\n{"a":1}\n```'
  expect(toBeValidJson(fenced)).toEqual({ score: 0, reason: 'the JSON is inside a Markdown fence' })
  expect(toMatchSchema(fenced, z.object({ a: z.number() })).score).toBe(1)
  expect(toMatchSchema(fenced, z.object({ a: z.string() })).reason).toMatch(/a: .*expected string/)
})

test.each([
  [{ type: 'object', required: ['a'] }, '{"a":null}', '{}'],
  [{ type: 'object', required: ['a'], properties: { a: { type: 'number', default: 1 } } }, '{"a":2}', '{}'],
  [{ type: 'object', properties: { title: { enum: ['x'] } }, additionalProperties: false }, '{"title":"x"}', '{"b":1}'],
  [{ type: 'array', minItems: 2 }, '[1,2]', '[1]'],
  [{ type: ['string', 'null'], minLength: 2 }, 'null', '"a"'],
  [{ $ref: '#/definitions/n', definitions: { n: { type: 'integer' } } }, '1', '1.5'],
  [{ anyOf: [{ type: 'string', format: 'date' }, { const: 1 }] }, '"2026-01-31"', '"soon"'],
])('%j takes %s and not %s', (schema, good, bad) => {
  expect([good, bad].map((text) => toMatchSchema(text, schema).score)).toEqual([1, 0])
})

test.each([
  [{ type: 'object', requird: ['a'] }, '"requird" at #'],
  [{ type: 'object', properties: { a: { minimum: 1 } } }, '"minimum" at #/properties/a needs "type": "number"'],
  [{ type: 'string', format: 'colour' }, '"format" at #'],
  [{ type: 'string', minLength: '2' }, '"minLength" at #'],
  [{ type: 'string', enum: ['a', 'bb'], minLength: 2 }, 'ignored beside "enum"'],
  [{ anyOf: [true], oneOf: [true] }, 'ignored beside "oneOf"'],
  [{ not: { type: 'string' } }, '"not" at #'],
  [{}, 'needs a zod schema'],
  [undefined, 'needs a zod schema'],
])('%j is an error, whatever the reply', (schema, message) => {
  expect(() => toMatchSchema('no JSON', schema as never)).toThrow(message)
})
