import { createRequire } from 'node:module'
import { messageOf, UserError } from '../core/errors.js'
import type { StandardSchema } from '../core/standard-schema.js'
import { isRecord } from '../core/values.js'
import { show } from './subject.js'

type Node = Record<string, unknown>

const names = (text: string): string[] => text.split(' ')

// `default` is among these because zod would fill it in, and so excuse a missing required field.
const ANNOTATIONS = names('$id $comment title description default examples deprecated readOnly writeOnly')
const COMBINERS = names('allOf anyOf oneOf')
const GENERAL = [...names('$schema $defs definitions $ref type enum const'), ...COMBINERS]
const NUMERIC = names('minimum maximum exclusiveMinimum exclusiveMaximum multipleOf')
const BY_TYPE = new Map([
  ['string', names('minLength maxLength pattern format')],
  ['number', NUMERIC],
  ['integer', NUMERIC],
  ['array', names('items prefixItems additionalItems minItems maxItems uniqueItems contains minContains maxContains')],
  [
    'object',
    names('properties required additionalProperties patternProperties propertyNames minProperties maxProperties'),
  ],
])
const FORMATS = names('email uri uuid date-time date time duration hostname ipv4 ipv6')
const SUBSCHEMAS = [
  ...names('items prefixItems additionalItems contains additionalProperties propertyNames'),
  ...COMBINERS,
]
const SCHEMA_MAPS = names('properties patternProperties $defs definitions')

/** Keyed by content, since a schema written inside a block is a new object on every trial. */
const compiled = new Map<string, StandardSchema>()

/** Converts with zod, after refusing whatever zod's converter would pass over. */
export function compileJsonSchema(schema: Node): StandardSchema {
  try {
    const key = JSON.stringify(schema)
    const validator = compiled.get(key) ?? convert(prepare(schema, '#'), 'definitions' in schema)
    compiled.set(key, validator)
    return validator
  } catch (error) {
    throw new UserError(`toMatchSchema cannot check this JSON Schema: ${messageOf(error)}. Mend it, or use zod.`)
  }
}

function convert(schema: unknown, draft7: boolean): StandardSchema {
  // zod takes 40 to 80 ms to load, and a matcher cannot await an import.
  const zod: { fromJSONSchema(schema: unknown, options: object): StandardSchema } = createRequire(import.meta.url)(
    'zod',
  )
  return zod.fromJSONSchema(schema, { defaultTarget: draft7 ? 'draft-7' : 'draft-2020-12' })
}

function prepare(schema: unknown, path: string): unknown {
  if (typeof schema === 'boolean') return schema
  if (!isRecord(schema)) throw new Error(`${show(schema)} at ${path} is not a schema`)
  const node = Object.fromEntries(
    Object.entries(schema).filter(
      ([key, value]) => value !== undefined && !ANNOTATIONS.includes(key) && !key.startsWith('x-'),
    ),
  )
  if (path.endsWith('/propertyNames') && !('$ref' in node)) node.type ??= 'string'
  for (const [key, value] of Object.entries(node)) {
    const fault = faultOf(key, value, node, path)
    if (fault) throw new Error(`"${key}" at ${path} ${fault}`)
    node[key] = prepareChildren(key, value, `${path}/${key}`)
  }
  return spellOut(node)
}

function prepareChildren(key: string, value: unknown, path: string): unknown {
  if (SCHEMA_MAPS.includes(key) && isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, prepare(child, `${path}/${name}`)]))
  }
  if (!SUBSCHEMAS.includes(key)) return value
  return Array.isArray(value) ? value.map((child, at) => prepare(child, `${path}/${at}`)) : prepare(value, path)
}

/** Says the same in the form that zod enforces in full. */
function spellOut(node: Node): Node {
  if (typesOf(node).includes('array') && !('prefixItems' in node)) node.items ??= true
  if (Array.isArray(node.required)) {
    const unlisted = node.required.map((name) => [name, node.additionalProperties ?? true])
    node.properties = Object.assign(Object.fromEntries(unlisted), node.properties)
  }
  return node
}

function faultOf(key: string, value: unknown, node: Node, path: string): string | undefined {
  const owners = [...BY_TYPE].filter(([, keywords]) => keywords.includes(key)).map(([type]) => type)
  if (owners.length === 0 && !GENERAL.includes(key)) return 'is not a keyword that can be checked'
  if (!hasRightShape(key, value)) return `cannot be ${show(value)}`
  if (owners.length > 0 && !owners.some((type) => typesOf(node).includes(type))) {
    return `needs "type": "${owners[0]}" beside it`
  }
  const rival = rivalsOf(key, value, node, owners.length > 0).find((other) => other !== key && other in node)
  if (rival) return `would be ignored beside "${rival}"`
  if (key === 'additionalProperties' && value === false && /\/allOf\/\d+$/.test(path)) {
    return 'would be ignored inside "allOf"'
  }
  if (key === 'additionalItems' && !Array.isArray(node.items)) return 'needs a list in "items"'
  if (/^m..Contains$/.test(key) && !('contains' in node)) return 'needs "contains" beside it'
  if (key === 'type') {
    const allowed = 'const' in node ? [node.const] : Array.isArray(node.enum) ? node.enum : []
    if (!allowed.every((item) => typesOf(node).some((type) => isOfType(item, type)))) return 'rules out a listed value'
  }
  return undefined
}

/** The keywords in whose presence zod drops this one. */
function rivalsOf(key: string, value: unknown, node: Node, typed: boolean): string[] {
  if (key === 'additionalProperties' && value !== true) {
    return ['$ref', 'enum', 'const', ...(value === false ? COMBINERS : ['patternProperties'])]
  }
  if (typed || key === 'const') return ['$ref', 'enum', 'const']
  if (key === 'type' || key === 'enum') return ['$ref']
  return COMBINERS.includes(key) && !('type' in node) ? ['$ref', ...COMBINERS] : []
}

function hasRightShape(key: string, value: unknown): boolean {
  if (/^(?:min|max|multipleOf)/.test(key)) return typeof value === 'number'
  if (key.startsWith('exclusive')) return typeof value === 'number' || typeof value === 'boolean'
  if (['required', 'enum', 'prefixItems', ...COMBINERS].includes(key)) return Array.isArray(value)
  if (SCHEMA_MAPS.includes(key)) return isRecord(value)
  if (key === 'uniqueItems') return typeof value === 'boolean'
  if (key === 'pattern') return typeof value === 'string'
  if (key === 'format') return FORMATS.some((format) => format === value)
  // zod reads only the first two steps of a reference.
  if (key === '$ref') return typeof value === 'string' && /^#(?:\/(?:\$defs|definitions)\/[^/]+)?$/.test(value)
  return true
}

function typesOf(node: Node): unknown[] {
  return [node.type].flat()
}

function isOfType(value: unknown, type: unknown): boolean {
  if (type === 'integer') return Number.isInteger(value)
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value)
}
