import { resolve } from 'node:path'
import { addFault, type InputContext } from '../../core/input-context.js'
import { readText } from '../formats/text.js'
import { MAX_FILE_BYTES } from '../limits.js'
import { isSource } from '../sources.js'

/** An inline case with each `file(path)` in it replaced by the file's text. What holds none stays the same object. */
export function withFiles(value: unknown, where: string, ctx: InputContext): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (isSource(value, 'file')) return readText(resolve(ctx.dir, value.path), MAX_FILE_BYTES, ctx) ?? value
  if (isSource(value, 'folder') || isSource(value, 'dataset')) {
    addFault(ctx, where, `${value.kind}() cannot be a value in a case. Use file(path) for a file's text.`)
    return value
  }
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return value
  const before = Object.entries(value)
  const after = before.map(([key, item]) => [key, withFiles(item, where, ctx)] as const)
  if (after.every(([, item], index) => Object.is(item, before[index]?.[1]))) return value
  return Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after)
}
