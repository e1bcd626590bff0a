import { counted } from '../../../analysis/wording.js'
import { addWarning, type InputContext } from '../../../core/input-context.js'
import { isRecord, quoted } from '../../../core/values.js'
import { doubtsAbout } from '../../../inputs/cases/other-tools.js'
import type { Row } from '../../../inputs/formats/rows.js'
import { type CaseRow, readRow } from './row-case.js'
import { exchangeOf, spansIn } from './spans.js'

export interface CaseOptions {
  expectReplies: boolean
  dropSystem: boolean
}

export interface FoundCase {
  row: CaseRow
  where: string
}

/** The cases in the rows of another tool's file. What is left out becomes a warning. */
export function readCases(rows: Row[], options: CaseOptions, ctx: InputContext): FoundCase[] {
  const found: FoundCase[] = []
  const unused = new Set<string>()
  let replies = 0
  let idleSpans = 0
  for (const { value, line, isFlat } of rows.flatMap(unwrapped)) {
    const where = `${ctx.file}:${line}`
    const spans = isRecord(value) ? spansIn(value) : undefined
    for (const fields of spans?.map(exchangeOf) ?? [value]) {
      if (fields === undefined) {
        idleSpans++
        continue
      }
      const reading = isRecord(fields) ? readRow(fields, isFlat) : 'it is not an object'
      if (typeof reading === 'string') {
        addWarning(ctx, where, `left out, since ${reading}.`)
        continue
      }
      const { row, reply } = reading
      for (const doubt of doubtsAbout({ row: {}, input: null, expected: row.expected })) addWarning(ctx, where, doubt)
      for (const key of reading.unused) unused.add(key)
      if (reply !== undefined && row.expected === undefined) {
        replies++
        if (options.expectReplies) row.expected = reply
      }
      const history = row.history?.filter(({ role }) => !options.dropSystem || !/system|developer/.test(role))
      found.push({ row: { ...row, history: history?.length ? history : undefined }, where })
    }
  }
  const note = (message: string): void => addWarning(ctx, ctx.file, message)
  if (idleSpans > 0) note(`left out ${counted(idleSpans, 'span')} without gen_ai.input.messages.`)
  if (unused.size > 0) note(`left out the keys ${quoted(unused)}.`)
  if (replies > 0 && !options.expectReplies) {
    note(`left out ${counted(replies, 'logged reply', 'logged replies')}. If they are right, pass --expect-replies.`)
  }
  if (found.some(({ row }) => row.history?.[0]?.role === 'system')) {
    note('system messages are kept in "history", and are sent after your prompt\'s. --drop-system leaves them out.')
  }
  return found
}

/** An Inspect log and a GitHub Models prompt hold their cases under a key. */
function unwrapped(row: Row): (Row & { isFlat: boolean })[] {
  const fields = isRecord(row.value) && !('input' in row.value) ? row.value : {}
  const key = ['samples', 'testData'].find((name) => Array.isArray(fields[name]))
  if (key === undefined) return [{ ...row, isFlat: false }]
  return (fields[key] as unknown[]).map((value, index) => ({
    value,
    line: row.lineOf?.([key, index]) ?? row.line,
    isFlat: key === 'testData',
  }))
}
