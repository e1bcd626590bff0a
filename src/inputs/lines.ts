import { closeSync, openSync, readSync } from 'node:fs'
import { addFault, shownPath, type InputContext } from './context.js'
import { MAX_FILE_BYTES, megabytes } from './limits.js'
import { addReadFault, decode, NOT_UTF8 } from './text.js'

/** Where a line's bytes are in its file. */
export interface Span {
  offset: number
  length: number
}

const CHUNK_BYTES = 256 * 1024

/** The lines of a file that hold something, a chunk at a time: a recording can be longer than the longest string. */
export function* readLines(path: string, ctx: InputContext): Generator<{ line: number; text: string; span: Span }> {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'r')
    let line = 0
    let offset = 0
    for (const bytes of splitLines(descriptor)) {
      line++
      const text = bytes && decode(bytes)
      if (!bytes || text === undefined) {
        const tooLong = `the line is over the limit of ${megabytes(MAX_FILE_BYTES)}. Put each row on its own line.`
        return addFault(ctx, `${shownPath(path, ctx)}:${line}`, bytes ? NOT_UTF8 : tooLong)
      }
      if (/\S/.test(text)) yield { line, text, span: { offset, length: bytes.length } }
      offset += bytes.length + 1
    }
  } catch (error) {
    addReadFault(path, error, ctx)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}

/** Yields `undefined` for a line that is too long. */
function* splitLines(descriptor: number): Generator<Buffer | undefined> {
  let pieces: Buffer[] = []
  for (;;) {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
    let chunk = buffer.subarray(0, readSync(descriptor, buffer))
    if (chunk.length === 0) return yield Buffer.concat(pieces)
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n')) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end)])
      pieces = []
      chunk = chunk.subarray(end + 1)
    }
    if (pieces.push(chunk) * CHUNK_BYTES > MAX_FILE_BYTES) return yield undefined
  }
}

/** Reads a line again. Gives `undefined` when the file no longer has JSON there. */
export function rereadLine(path: string, { offset, length }: Span): unknown {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'r')
    const bytes = Buffer.alloc(length)
    readSync(descriptor, bytes, 0, length, offset)
    return JSON.parse(decode(bytes) ?? '')
  } catch {
    return undefined
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
