import { isRecord } from '../../../core/values.js'
import { parsedIfJson } from '../../../inputs/formats/messages.js'

type Fields = Record<string, unknown>

const NESTED = ['resourceSpans', 'batches', 'scopeSpans', 'spans', 'resourceLogs', 'scopeLogs', 'logRecords']

/** The spans in a row of an OpenTelemetry export, or `undefined` if it is no such row. */
export function spansIn(row: Fields): Fields[] | undefined {
  const nested = NESTED.map((key) => row[key]).find(Array.isArray)
  if (nested && !('input' in row)) return nested.filter(isRecord).flatMap((item) => spansIn(item) ?? [item])
  const hasId = ['spanId', 'span_id', 'spanID'].some((key) => key in row) || isRecord(row.context)
  const isGenAi = Object.keys(attributesOf(row)).some((key) => key.startsWith('gen_ai.'))
  return !('input' in row) && (isGenAi || (hasId && 'attributes' in row)) ? [row] : undefined
}

/** A span's request and reply as the `input` and `output` of a log row. Most spans of a trace have neither. */
export function exchangeOf(span: Fields): Fields | undefined {
  const events = Array.isArray(span.events) ? span.events.filter(isRecord) : []
  const all: Fields = Object.assign({}, ...[...events, span].map(attributesOf))
  const first = (...names: string[]): unknown =>
    names.map((name) => parsedIfJson(all[name]) ?? numbered(all, name)).find((value) => value != null)
  const input = first('gen_ai.input.messages', 'gen_ai.prompt', 'llm.input_messages', 'ai.prompt.messages')
  if (input === undefined) return undefined
  return {
    input: Array.isArray(input) ? { system: first('gen_ai.system_instructions'), messages: input } : input,
    output: first('gen_ai.output.messages', 'gen_ai.completion', 'llm.output_messages', 'ai.response.text') ?? null,
  }
}

/** Exporters write attributes as OTLP's list of typed values, as a map, nested at the dots, or as columns. */
function attributesOf(span: Fields): Fields {
  const given = parsedIfJson(span.attributes ?? span.tags)
  const map = Array.isArray(given) ? fromPairs(given) : isRecord(given) ? given : span
  const flat = (fields: Fields, prefix: string): [string, unknown][] =>
    Object.entries(fields).flatMap(([key, value]) =>
      isRecord(value) ? flat(value, `${prefix}${key}.`) : [[`${prefix}${key}`.replace(/^attributes\./, ''), value]],
    )
  return Object.fromEntries(flat(map, ''))
}

function fromPairs(pairs: unknown): Fields {
  const listed = Array.isArray(pairs) ? pairs.filter(isRecord) : []
  return Object.fromEntries(listed.map(({ key, value }) => [String(key), untyped(value)]))
}

function untyped(value: unknown): unknown {
  if (!isRecord(value)) return value
  const { arrayValue, kvlistValue, intValue } = value
  if (isRecord(kvlistValue)) return fromPairs(kvlistValue.values)
  if (isRecord(arrayValue)) return [arrayValue.values ?? []].flat().map(untyped)
  return intValue === undefined ? Object.values(value)[0] : Number(intValue)
}

/** Older conventions spell a list out: `gen_ai.prompt.0.role`, `gen_ai.prompt.0.content`. */
function numbered(all: Fields, name: string): Fields[] | undefined {
  const messages = new Map<number, Fields>()
  for (const [key, value] of Object.entries(all)) {
    const [, index, field] = key.startsWith(name)
      ? (/^\.(\d+)\.(?:message\.)?(.+)$/.exec(key.slice(name.length)) ?? [])
      : []
    if (field) messages.set(Number(index), { ...messages.get(Number(index)), [field]: value })
  }
  return messages.size > 0 ? [...messages].sort(([a], [b]) => a - b).map(([, message]) => message) : undefined
}
