import { isRecord } from '../../../core/values.js'
import { parsedIfJson } from '../../../inputs/formats/messages.js'
import { type Fields, Left } from './config-files.js'
import { asList, asText, type Mapping, none } from './mapping.js'
import { MODEL_GRADED } from './model-graded.js'

function asPattern(value: unknown): string {
  const pattern = asText(value)
  try {
    RegExp(pattern)
  } catch {
    throw new Left('its value is not a JavaScript regex.')
  }
  return pattern
}

function asSchema(value: unknown): unknown {
  if (value == null || value === '') return undefined
  const schema = parsedIfJson(value)
  if (!isRecord(schema)) throw new Left('its value is not a JSON Schema.')
  return schema
}

function asLimit(_value: unknown, _vars: Fields, threshold: number | undefined): undefined {
  if (threshold === undefined) throw new Left('it has no threshold.')
}

function containing(lower: string): [string, Mapping][] {
  const prefix = lower && 'i'
  const search = (method: string): Mapping => ({
    read: asList,
    write: ({ text, value, not }) =>
      `const parts: string[] = ${value}\n` +
      `const found = parts.${method}((part) => ${text}${lower}.includes(part${lower}))\n` +
      `expect(found, \`has ${method === 'some' ? 'one' : 'all'} of \${parts.join(', ')}\`).toBe(${!not})`,
  })
  const one: Mapping = {
    read: asText,
    write: ({ text, value, not }) => `expect(${text}${lower})${not}.toContain(${value}${lower})`,
  }
  return [
    [`${prefix}contains`, one],
    [`${prefix}contains-any`, search('some')],
    [`${prefix}contains-all`, search('every')],
  ]
}

export const ASSERTIONS: ReadonlyMap<string, Mapping> = new Map<string, Mapping>([
  ...containing(''),
  ...containing('.toLowerCase()'),
  ...Object.entries<Mapping>({
    equals: {
      read: (value) => ((typeof value === 'object' && value !== null) || value === '' ? value : asText(value)),
      write: ({ text, value, isData, not }) => `expect(${isData ? `parsed(${text})` : text})${not}.toEqual(${value})`,
    },
    'starts-with': {
      read: asText,
      write: ({ text, value, not }) => `expect(${text}.slice(0, ${value}.length))${not}.toBe(${value})`,
    },
    regex: { read: asPattern, write: ({ text, value, not }) => `expect(${text})${not}.toMatch(new RegExp(${value}))` },
    'is-json': {
      read: asSchema,
      write: ({ text, value, not }) =>
        value
          ? `expect(parsed(${text}) === undefined ? 'not JSON' : ${text})${not}.toMatchSchema(${value})`
          : `expect(${text})${not}.toBeValidJson()`,
    },
    'contains-json': {
      read: asSchema,
      write: ({ text, value, not }) =>
        `expect(${text})${not}.toMatchSchema(${value ?? "{ type: ['object', 'array'] }"})`,
    },
    'is-refusal': { read: none, write: ({ text, not }) => `expect(${text})${not ? '' : '.not'}.toAnswer()` },
    'word-count': {
      read: (value) => (isRecord(value) ? value : Number(asText(value))),
      write: ({ text, value, not }) => `expect(${text})${not}.toHaveWordCount(${value})`,
    },
    cost: {
      read: asLimit,
      write: ({ threshold, not }) => `expect(costOf(reply))${not}.toBeLessThanOrEqual(${threshold})`,
    },
    latency: {
      read: asLimit,
      write: ({ threshold, not }) => `expect(reply.latencyMs)${not}.toBeLessThanOrEqual(${threshold})`,
    },
    javascript: {
      read: none,
      write: ({ script, output, context, threshold, not }) => {
        const options = [threshold === undefined ? '' : `threshold: ${threshold}`, not && 'isNegated: true'].filter(
          Boolean,
        )
        return `return scoreOf(${script}(${output}, ${context})${options.length > 0 ? `, { ${options.join(', ')} }` : ''})`
      },
    },
    ...MODEL_GRADED,
  }),
])
