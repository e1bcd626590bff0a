import { MAX_NESTING } from '../limits.js'
import { FENCED } from './text.js'
import type { KeyPath } from '../values.js'

/** A value and the lines on which its parts were written. */
export interface Located {
  value: unknown
  /** The line of a key or list item, or of the nearest parent that exists. */
  lineOf(path: KeyPath): number
}

export class JsonFault extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message)
  }
}

const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y

const CAUSES: [start: RegExp, cause: string][] = [
  [/^$/, 'it ends too early. Close every bracket; in JSONL, keep each row on one line.'],
  [/^```/, FENCED],
  [/^(\/[/*]|#)/, 'JSON has no comments. Remove this one, or use YAML.'],
  [/^['‘’“”„]/, 'text needs straight double quotes ("). Replace these.'],
  [/^(True|False|None|NaN|-?Infinity|undefined)/, 'JSON has only true, false, null and finite numbers. Use those.'],
  [/^[^\S \t\r\n]/, 'there is a non-breaking or other special space. Replace it with a plain one.'],
]

/**
 * Every JSON value in `text`. `JSON.parse` gives no lines, quotes the source in its errors, keeps only the last of
 * two equal keys and rounds long ids, so it is left just the strings and numbers.
 */
export function parseJson(text: string, firstLine: number = 1): Located[] {
  const lines = new Map<unknown, Map<string, number>>()
  let at = 0
  let line = firstLine

  function peek(): string | undefined {
    for (; at < text.length && ' \t\r\n'.includes(text.charAt(at)); at++) if (text[at] === '\n') line++
    return text[at]
  }

  function fail(otherwise: string): never {
    const cause = CAUSES.find(([start]) => start.test(text.slice(at, at + 10)))?.[1]
    throw new JsonFault(`not valid JSON: ${cause ?? otherwise}`, line)
  }

  function readString(): string {
    const start = at
    for (let escaped = true; escaped;) {
      at = text.indexOf('"', at + 1)
      if (at < 0) throw new JsonFault('not valid JSON: a quote is not closed. Write a line break as \\n.', line)
      escaped = false
      for (let back = at - 1; text[back] === '\\'; back--) escaped = !escaped
    }
    try {
      return JSON.parse(text.slice(start, ++at)) as string
    } catch {
      const fix = 'Write them as \\n, \\t and \\\\, and check that the quote is closed.'
      throw new JsonFault(`not valid JSON: a text holds a line break, a tab or a lone backslash. ${fix}`, line)
    }
  }

  function readLiteral(): unknown {
    LITERAL.lastIndex = at
    const written = LITERAL.exec(text)?.[0]
    if (written === undefined) {
      fail(text[at] === ',' ? 'a comma too many. Remove it.' : 'a value is expected. Put text in double quotes.')
    }
    at += written.length
    return /^-?\d+$/.test(written) && !Number.isSafeInteger(Number(written)) ? written : JSON.parse(written)
  }

  function readKey(seen: Map<string, number>): string {
    if (peek() !== '"') fail('a key is expected. Put it in double quotes.')
    const key = readString()
    if (seen.has(key)) throw new JsonFault(`the key ${JSON.stringify(key)} is there twice. Remove one.`, line)
    if (peek() !== ':') fail('a colon is missing after a key. Add it.')
    at++
    return key
  }

  function readValue(depth: number): unknown {
    const open = peek()
    if (open === '"') return readString()
    if (open !== '{' && open !== '[') return readLiteral()
    if (depth >= MAX_NESTING) throw new JsonFault(`nested more than ${MAX_NESTING} levels deep. Flatten it.`, line)
    const close = open === '{' ? '}' : ']'
    const entries: [string, unknown][] = []
    const keyLines = new Map<string, number>()
    for (at++; peek() !== close;) {
      if (entries.length > 0) {
        if (text[at] !== ',') fail(`a comma or ${close} is expected. Add it, and write a quote inside text as \\".`)
        const commaLine = line
        at++
        if (peek() === close) throw new JsonFault(`not valid JSON: a comma before ${close}. Remove it.`, commaLine)
      }
      const keyLine = line
      const key = open === '{' ? readKey(keyLines) : String(entries.length)
      keyLines.set(key, keyLine)
      entries.push([key, readValue(depth + 1)])
    }
    const value = open === '{' ? Object.fromEntries(entries) : entries.map(([, item]) => item)
    at++
    lines.set(value, keyLines)
    return value
  }

  const values: Located[] = []
  while (peek() !== undefined) {
    const start = line
    const value = readValue(0)
    values.push({ value, lineOf: (path) => lineAlong(value, path, lines) ?? start })
  }
  return values
}

function lineAlong(value: unknown, path: KeyPath, lines: Map<unknown, Map<string, number>>): number | undefined {
  const [key, ...rest] = path
  const line = key === undefined ? undefined : lines.get(value)?.get(String(key))
  if (line === undefined) return undefined
  return lineAlong((value as Record<string, unknown>)[String(key)], rest, lines) ?? line
}
