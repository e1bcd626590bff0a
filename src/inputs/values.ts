import { MAX_NESTING } from './limits.js'

export type KeyPath = readonly PropertyKey[]

/** Also true of a value that contains itself. */
export function nestsTooDeep(value: unknown, depth: number = 0): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false
  return depth >= MAX_NESTING || Object.values(value).some((item) => nestsTooDeep(item, depth + 1))
}
