import { hash as digest } from 'node:crypto'

/** JSON with object keys in order, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => {
    if (typeof item === 'bigint' || item instanceof RegExp) return String(item)
    if (item === null || typeof item !== 'object' || Array.isArray(item)) return item
    return Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
  })
}

/** 128 bits of the SHA-256 of a value's canonical JSON. Stored files hold these, so it must never change. */
export function hash(value: unknown): string {
  return digest('sha256', canonicalJson(value ?? null)).slice(0, 32)
}
