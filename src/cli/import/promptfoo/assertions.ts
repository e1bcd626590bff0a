import { isRecord } from '../../../core/values.js'
import { parsedIfJson } from '../../../inputs/formats/messages.js'
import { type Fields, Left } from './config-files.js'

/** The pieces of source that a block is written from. None holds a config's text outside a literal. */
export interface Pieces {
  /** The reply as text. */
  text: string
  /** The reply as scripts get it. */
  output: string
  /** The assertion's value, or `undefined` where it has none. */
  value: string | undefined
  /** The value is a list or an object. */
  isData: boolean
  /** `.not`, or nothing. */
  not: string
  threshold: number | undefined
  model: string
  script: string
  context: string
}

/** How one type of promptfoo's assertions becomes a trial block. */
export interface Mapping {
  /** The value that the block needs. Throws `Left` for one that cannot be checked. */
  read(value: unknown, vars: Fields, threshold: number | undefined): unknown
  write(pieces: Pieces): string
  model?: 'text' | 'embedding'
  /** Why a threshold has no effect. */
  lacks?: string
}

function none(): undefined {}

function asText(value: unknown): string {
  if (!['string', 'number', 'boolean'].includes(typeof value)) throw new Left('its value is not a text.')
  if (value === '') throw new Left('its value is empty.')
  return String(value)
}

function asList(value: unknown): string[] {
  const items = Array.isArray(value)
    ? value
    : (asText(value).match(/\s*"[^"]*"\s*|[^,]+/g) ?? [])
        .map((one) => one.trim().replace(/^"(.*)"$/s, '$1'))
        .filter(Boolean)
  if (items.length === 0) throw new Left('its value is empty.')
  return items.map(asText)
}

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

function judged(
  read: Mapping['read'],
  criteria: (value?: string) => string,
  extras?: (value?: string) => string,
): Mapping {
  return {
    read,
    model: 'text',
    lacks: 'the judge gives 1, 0.5 or 0.',
    write: ({ text, value, not, model }) =>
      `await expect(${text})${not}.toPassJudge(judge({ model: ${model}, criteria: ${criteria(value)} })${extras ? `, ${extras(value)}` : ''})`,
  }
}

const rubric = judged(
  (value) => (Array.isArray(value) ? asList(value) : isRecord(value) ? JSON.stringify(value) : asText(value)),
  (value) => `${value}`,
)
const factuality = judged(
  asText,
  () => 'judge.agreesWithReference',
  (value) => `{ reference: ${value} }`,
)

/** The judges of retrieval read the passages from the variable `context`, as promptfoo's do. */
function retrieval(criterion: string, hasReference: boolean): Mapping {
  return {
    model: 'text',
    read(value, vars, threshold) {
      if (!vars.context) throw new Left('its test has no variable "context".')
      if (threshold !== undefined && !(threshold >= 0 && threshold <= 1))
        throw new Left('its threshold is not from 0 to 1.')
      return hasReference ? asText(value) : undefined
    },
    write: ({ text, value, not, model, threshold }) =>
      `const metric = judge({ model: ${model}, criteria: judge.${criterion}${threshold ? `, threshold: ${threshold}` : ''} })\n` +
      `await expect(${text})${not}.toPassJudge(metric, { evidence: input.context${value ? `, reference: ${value}` : ''} })`,
  }
}

const similar: Mapping = {
  model: 'embedding',
  read: (value) => (Array.isArray(value) ? asList(value) : asText(value)),
  // The default threshold is promptfoo's.
  write: ({ text, value, not, model, threshold = 0.75 }) =>
    `await expect(${text})${not}.toBeSimilarTo(${value}, { model: ${model}, threshold: ${threshold} })`,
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
    similar,
    'similar:cosine': similar,
    'context-faithfulness': retrieval('faithful', false),
    'context-recall': retrieval('contextRecall', true),
    'context-relevance': retrieval('contextPrecision', false),
    'llm-rubric': rubric,
    'g-eval': rubric,
    'model-graded-closedqa': rubric,
    factuality,
    'model-graded-factuality': factuality,
    'answer-relevance': judged(none, () => 'judge.relevant'),
  }),
])
