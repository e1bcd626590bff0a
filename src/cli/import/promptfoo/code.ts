import { isRecord } from '../../../core/values.js'

/** Source that the importer wrote itself. Every other value is data, and is printed as a literal. */
export class Code {
  constructor(readonly source: string) {}
}

const WIDTH = 100

/** A value as a TypeScript literal, out of which no text can break. */
export function literal(value: unknown, indent: string = ''): string {
  if (value instanceof Code) return value.source
  if (typeof value === 'string') return quote(value)
  if (!Array.isArray(value) && !isRecord(value))
    return typeof value === 'number' ? String(value) : JSON.stringify(value)
  const inner = `${indent}  `
  const items = Array.isArray(value)
    ? value.map((item) => literal(item, inner))
    : Object.entries(value).flatMap(([key, item]) =>
        item === undefined ? [] : `${keyOf(key)}: ${literal(item, inner)}`,
      )
  const [open, close, pad] = Array.isArray(value) ? ['[', ']', ''] : ['{', '}', items.length > 0 ? ' ' : '']
  const line = `${open}${pad}${items.join(', ')}${pad}${close}`
  if (line.length + indent.length <= WIDTH && !line.includes('\n')) return line
  return `${open}\n${items.map((item) => `${inner}${item},\n`).join('')}${indent}${close}`
}

/** `.name`, or `['a name']`. */
export function member(name: string): string {
  return isWord(name) ? `.${name}` : `[${quote(name)}]`
}

function isWord(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name)
}

function keyOf(key: string): string {
  if (key === '__proto__') return `[${quote(key)}]`
  return isWord(key) ? key : quote(key)
}

function quote(text: string): string {
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (found) => (found === '\\"' ? '"' : found === "'" ? "\\'" : found))
    // Vitest and Vite find their pragmas anywhere in a file, and an editor hides or obeys the other characters.
    .replace(
      /@(?=vitest-|jest-|module-tag)|(?<=sourceMappingURL)=|[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
      (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
  return `'${escaped}'`
}

/** A name that is safe in a path: letters and digits of any script, joined by dashes. */
export function slug(text: unknown): string {
  const words =
    typeof text === 'string'
      ? (text
          .normalize()
          .toLowerCase()
          .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [])
      : []
  return words.reduce((name, word) => (name.length + word.length < 48 ? `${name}-${word}` : name), '').slice(1)
}

/** `name`, or the first of `name-2`, `name-3` and so on that is free. It is then taken. */
export function unique(name: string, taken: Set<string>, separator: string = '-'): string {
  let free = name
  for (let count = 2; taken.has(free); count++) free = `${name}${separator}${count}`
  taken.add(free)
  return free
}
