import { chai } from 'vitest'
import { findJson } from '../graders/json.js'
import type { StandardSchema } from '../inputs/sources.js'
import type { Outcome, ToolCall, Usage } from '../providers/provider.js'
import type { Untyped } from '../untyped.js'

/** One sampled reply. */
export interface Reply<Value = Untyped> {
  /** The answer, without a model's thinking. */
  readonly text: string
  /** What `run` returned; otherwise the text. */
  readonly value: Value
  readonly outcome: Outcome
  /** The tools that the model asked for, in order. */
  readonly toolCalls: ToolCall[]
  /** `null` when the provider did not say. */
  readonly usage: Usage | null
  /** Without queueing or backoff. A cached reply keeps its own. */
  readonly latencyMs: number | null
  /** At list price; `null` when that is unknown. */
  readonly costUsd: number | null
  /** The JSON in the reply: bare, fenced or amid prose. If there is none that fits the schema, the block scores 0. */
  json<T = Untyped>(this: void, schema?: StandardSchema<T>): T
}

export function makeReply(parts: Omit<Reply, 'json' | 'toolCalls'> & { toolCalls?: ToolCall[] }): Reply {
  const { text, value, outcome, toolCalls = [], usage, latencyMs, costUsd } = parts
  return Object.freeze({
    text,
    value,
    outcome,
    toolCalls,
    usage,
    latencyMs,
    costUsd,
    json: (schema) => jsonIn(text, schema),
  } satisfies Reply)
}

function jsonIn<T>(text: string, schema: StandardSchema<T> | undefined): T {
  const found = findJson(text)
  if (!found) throw new chai.AssertionError('The reply holds no JSON.')
  if (!schema) return found.value as T
  const result = schema['~standard'].validate(found.value)
  if (result instanceof Promise) throw new TypeError('reply.json() cannot wait for an async schema.')
  if (!result.issues) return result.value
  const issues = result.issues.map(({ path = [], message }) => {
    const at = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.')
    return at ? `${at}: ${message}` : message
  })
  throw new chai.AssertionError(`The reply's JSON does not fit the schema: ${issues.join('; ')}`)
}
