import { addFault, type InputContext, shownPath } from '../../core/input-context.js'
import { lineAt, linesOf, type Place } from '../../core/lines.js'
import { MAX_FILE_BYTES, megabytes } from '../limits.js'
import { addReadFault, decode, NOT_UTF8 } from './text.js'

/** The lines of a user's file that hold something. A recording can be longer than the longest string. */
export function* readLines(path: string, ctx: InputContext): Generator<{ line: number; text: string; place: Place }> {
  try {
    let line = 0
    for (const [bytes, place] of linesOf(path, MAX_FILE_BYTES)) {
      line++
      const text = bytes && decode(bytes)
      if (text === undefined) {
        const tooLong = `the line is over the limit of ${megabytes(MAX_FILE_BYTES)}. Put each row on its own line.`
        return addFault(ctx, `${shownPath(path, ctx)}:${line}`, bytes ? NOT_UTF8 : tooLong)
      }
      if (/\S/.test(text)) yield { line, text, place }
    }
  } catch (error) {
    addReadFault(path, error, ctx)
  }
}

/** Reads a line again. Gives `undefined` when the file no longer has JSON there. */
export function rereadLine(place: Place): unknown {
  try {
    return JSON.parse(decode(lineAt(place)) ?? '')
  } catch {
    return undefined
  }
}
