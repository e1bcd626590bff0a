import type { WorkerResponse } from 'vitest/node'
import { UserError } from '../../core/errors.js'

export function isResponse(message: unknown, type: WorkerResponse['type']): message is WorkerResponse {
  const response = message as Partial<WorkerResponse> | null
  return response?.__vitest_worker_response__ === true && response.type === type
}

/** A thread's error or exit code, with advice if it ran out of memory. */
export function explained(detail: unknown, file: string): unknown {
  if ((detail as NodeJS.ErrnoException | undefined)?.code !== 'ERR_WORKER_OUT_OF_MEMORY') return detail
  return new UserError(
    `${file} ran out of memory. Give Node more with NODE_OPTIONS=--max-old-space-size=<MB>; the replies so far are kept.`,
  )
}

/** Changes the texts in a message in place. Vitest's messages refer to their own parts, so they have no JSON. */
export function mapTexts(value: unknown, change: (text: string) => string, seen = new Set<object>()): unknown {
  if (typeof value === 'string') return change(value)
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || seen.has(value)) return value
  seen.add(value)
  for (const [key, item] of Object.entries(value)) {
    const changed = mapTexts(item, change, seen)
    if (changed !== item) Reflect.set(value, key, changed)
  }
  return value
}
