import type { ToolCall } from '../core/messages.js'
import { differences, type Field, fieldsOf, isPlain } from './compare-fields.js'
import type { Grade } from './grade.js'
import { checkOptions, FLAG, isText, misuse } from './misuse.js'
import { pairInAnyOrder, pairInOrder } from './pairing.js'
import { type GradedReply, listed, replyOf } from './subject.js'

/** A tool's name, or its name and the arguments that matter. */
export type ExpectedCall = string | { name: string; arguments?: object }

export interface ToolOptions {
  /** The calls must come in the order given. */
  ordered?: boolean
  /** Calls beyond the expected ones cost nothing. */
  allowExtra?: boolean
}

interface Wanted {
  name: string
  fields: Field[]
}

/**
 * A call earns half for its name and half for its arguments. Unless `allowExtra` is set, the sum is divided by the
 * larger of the expected and actual counts, so needless calls cost too. An empty list asks that no tool be called.
 */
export function toCallTools(subject: GradedReply, expected: readonly ExpectedCall[], options: ToolOptions = {}): Grade {
  if (typeof subject === 'string') throw misuse('toCallTools', 'the reply itself, not its text', subject)
  const calls = replyOf(subject).toolCalls ?? []
  checkOptions('toCallTools', options, { ordered: FLAG, allowExtra: FLAG })
  if (!Array.isArray(expected)) throw misuse('toCallTools', 'a list of calls', expected)
  if (expected.length === 0 && options.allowExtra)
    throw misuse('toCallTools', 'a call when allowExtra is set', expected)
  const wanted = expected.map(wantedOf)
  if (wanted.length === 0 && calls.length === 0) return { score: 1, reason: 'no tool was called' }

  const credits = wanted.map((want) => calls.map((call) => creditOf(want, call)))
  const pairs = options.ordered ? pairInOrder(credits) : pairInAnyOrder(credits)
  const paired = new Set(pairs.values())
  const extra = calls.filter((_, at) => !paired.has(at))
  const faults: string[] = []
  let earned = 0
  for (const [row, want] of wanted.entries()) {
    const call = calls[pairs.get(row) ?? -1]
    if (call) {
      earned += creditOf(want, call)
      faults.push(...differences(want.fields, call.arguments).map((line) => `${want.name}: ${line}`))
      continue
    }
    const misplaced = extra.findIndex(({ name }) => name === want.name)
    if (misplaced !== -1) extra.splice(misplaced, 1)
    faults.push(`${want.name} was ${misplaced === -1 ? 'not called' : 'called out of order'}`)
  }
  if (!options.allowExtra) faults.push(...extra.map(({ name }) => `${name} was not expected`))

  const score = earned / (options.allowExtra ? wanted.length : Math.max(wanted.length, calls.length))
  return { score, reason: faults.length > 0 ? listed(faults) : `called ${wanted.map(({ name }) => name).join(', ')}` }
}

function wantedOf(call: unknown): Wanted {
  if (isText(call)) return { name: call, fields: [] }
  if (isPlain(call) && isText(call.name)) {
    const { name, arguments: args = {}, ...others } = call
    if (isPlain(args) && Object.keys(others).length === 0) return { name, fields: fieldsOf('toCallTools', args) }
  }
  throw misuse('toCallTools', 'each call to be a name or { name, arguments }', call)
}

function creditOf({ name, fields }: Wanted, call: ToolCall): number {
  if (call.name !== name) return 0
  return fields.length === 0 ? 1 : 1 - differences(fields, call.arguments).length / fields.length / 2
}
