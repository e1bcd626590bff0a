import type { Message } from '../../../core/messages.js'
import { bareName, isRecord } from '../../../core/values.js'
import { EXPECTED_KEYS, SURE_ANSWER } from '../../../inputs/cases/other-tools.js'
import { isConversation, parsedIfJson, readMessages, resemblesConversation } from '../../../inputs/formats/messages.js'

type Fields = Record<string, unknown>

/** A row of one of our datasets. */
export interface CaseRow {
  id?: string
  input: unknown
  history?: Message[]
  expected?: unknown
  [key: string]: unknown
}

export interface Reading {
  row: CaseRow
  /** What a model answered then, which need not be right. */
  reply?: unknown
  /** The keys that the case has no place for. */
  unused: string[]
}

const CHAT_KEYS = ['messages', 'conversations', 'conversation', 'contents']
const REPLY_KEYS = ['output', 'response', 'completion', 'reply', 'actual_output']
const OWN_KEYS = ['id', 'caseId', 'history', 'category', 'tags', 'metadata', 'expected_properties']

/** What a row of another tool says, or why it gives no case. With `isFlat`, `input` is a variable like any other. */
export function readRow(given: Fields, isFlat: boolean): Reading | string {
  // OpenAI's batches and its evals wrap the row.
  const wrapped = 'input' in given ? undefined : [given.body, given.item, given.request].find(isRecord)
  const row = { ...given, ...wrapped }
  const keys = Object.keys(wrapped ?? row)
  const keyAmong = (names: string[]): string | undefined =>
    names.map((name) => keys.find((key) => bareName(key) === bareName(name))).find(Boolean)
  const inputKey = isFlat
    ? undefined
    : (keyAmong(['input']) ?? CHAT_KEYS.find((key) => resemblesConversation(parsedIfJson(row[key]))))
  // In a flat row, `target` may as well be the language to translate into.
  const expectedKey =
    keyAmong(['expected', ...[...EXPECTED_KEYS.keys()].filter((key) => inputKey || key !== 'target')]) ??
    keys.find((key) => SURE_ANSWER.test(bareName(key)) && !OWN_KEYS.includes(key))
  const replyKey = keyAmong(REPLY_KEYS)
  const rest = keys.filter((key) => ![inputKey, expectedKey, replyKey, ...OWN_KEYS].includes(key))
  const pick = (names: string[]): Fields => Object.fromEntries(names.map((key) => [key, row[key]]))

  const isChatRow = inputKey !== undefined && CHAT_KEYS.includes(inputKey)
  const value = inputKey === undefined ? pick(rest) : decoded(row[inputKey])
  const asked = requestOf(isChatRow ? { system: row.system, messages: value } : value, isChatRow)
  if (typeof asked === 'string') return asked
  // Inspect's choices, and a dataset's instruction or context, are part of the question.
  const extras = inputKey ? rest.filter((key) => /^(choices|instruction|context)$/.test(key) && !isBlank(row[key])) : []
  const input = extras.length > 0 ? { input: asked.input, ...pick(extras) } : asked.input
  if (isBlank(input)) return 'it has no input'
  const history = parsedIfJson(row.history)
  const earlier = isBlank(history) ? [] : Array.isArray(history) ? readMessages(history) : '"history" is not a list'
  if (typeof earlier === 'string') return earlier

  const expected = expectedKey === undefined ? undefined : answerOf(decoded(row[expectedKey]))
  const reply = asked.reply ?? (replyKey === undefined ? undefined : answerOf(decoded(row[replyKey])))
  // A log's ids and metadata belong to one call, and the same question will come again under others.
  const isLog = expectedKey === undefined && replyKey !== undefined
  const id = isLog ? undefined : (row.id ?? row.caseId ?? row.custom_id)
  const kept = ['category', 'tags', 'expected_properties', ...(isLog ? [] : ['metadata'])].filter(
    (key) => !isBlank(row[key]),
  )
  return {
    row: {
      id: typeof id === 'string' || typeof id === 'number' ? String(id).trim() || undefined : undefined,
      input,
      ...(earlier.length + asked.history.length > 0 && { history: [...earlier, ...asked.history] }),
      ...(!isBlank(expected) && { expected }),
      ...Object.fromEntries(kept.map((key) => [key, parsedIfJson(row[key])])),
    },
    reply: isBlank(reply) ? undefined : reply,
    unused: inputKey ? rest.filter((key) => !extras.includes(key) && !(isChatRow && key === 'system')) : [],
  }
}

/** A conversation's last user turn is the input, and what came before is the history. */
function requestOf(
  value: unknown,
  endsInReply: boolean,
): { input: unknown; history: Message[]; reply?: unknown } | string {
  const { messages: listed = value, system } = isRecord(value) ? value : {}
  const turns = isConversation([listed]) ? [listed] : parsedIfJson(listed)
  if (typeof turns === 'string' && /^\s*(\{\s*"messages"\s*:\s*)?\[\s*\{\s*["']role["']/.test(turns)) {
    return 'its messages are cut off, or are not valid JSON'
  }
  if (!resemblesConversation(turns)) {
    return { input: Array.isArray(listed) && listed.length === 0 ? null : value, history: [] }
  }
  const read = readMessages(isBlank(system) ? turns : [{ role: 'system', content: system }, ...turns])
  if (typeof read === 'string') return read
  const bare = read.map(({ role, content, toolCalls, toolCallId }) => ({ role, content, toolCalls, toolCallId }))
  const end = endsInReply ? bare.findLastIndex(({ role }) => role !== 'assistant') + 1 : bare.length
  const [messages, reply] = [bare.slice(0, end), replyIn(bare.slice(end))]
  const last = messages.at(-1)
  if (last?.role === 'user') return { input: last.content, history: messages.slice(0, -1), reply }
  return { input: messages, history: [], reply }
}

/** The text of an answer that was logged as a message or as a whole response. */
function answerOf(value: unknown): unknown {
  const [choice] = isRecord(value) && Array.isArray(value.choices) ? value.choices : []
  const turns = [isRecord(choice) ? (choice.message ?? value) : value].flat()
  const messages = isConversation(turns) ? readMessages(turns) : undefined
  return Array.isArray(messages) ? replyIn(messages) : value
}

function replyIn(messages: Message[]): unknown {
  const last = messages.at(-1)
  return (
    last?.content ||
    (last?.toolCalls && { toolCalls: last.toolCalls.map((call) => ({ name: call.name, arguments: call.arguments })) })
  )
}

/** Exports hold JSON as text, at times twice over. */
function decoded(value: unknown): unknown {
  const [once] = typeof value === 'string' && /^".*"$/s.test(value) ? [parsedIfJson(`[${value}]`)].flat() : []
  const inner = typeof once === 'string' ? parsedIfJson(once) : undefined
  return typeof inner === 'object' && once !== `[${String(value)}]` ? inner : parsedIfJson(value)
}

function isBlank(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).every(isBlank)
  return value == null || (typeof value === 'string' && value.trim() === '')
}
