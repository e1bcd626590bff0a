import { closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs'
import { checkFormatVersion } from './format.js'
import type { JournalRecord } from './records.js'

const NEWLINE = 10

/** Appends JSON lines synchronously, since Ctrl-C in `vitest run` leaves no time for anything else. */
export class LineWriter {
  private readonly fd: number
  private held = ''
  private isMidLine: boolean

  constructor(readonly path: string) {
    this.fd = openSync(path, 'a+')
    const { size } = fstatSync(this.fd)
    const last = Buffer.alloc(1, NEWLINE)
    if (size > 0) readSync(this.fd, last, 0, 1, size - 1)
    this.isMidLine = last[0] !== NEWLINE
  }

  /** Keeps a line for the next `flush`. For what can be worked out again, unlike a paid reply. */
  hold(value: object): void {
    this.held += `${JSON.stringify(value)}\n`
  }

  flush(): void {
    if (this.held === '') return
    // A torn line must not swallow the next one.
    const text = this.isMidLine ? `\n${this.held}` : this.held
    this.held = ''
    this.isMidLine = true
    writeFileSync(this.fd, text)
    this.isMidLine = false
  }

  close(): void {
    closeSync(this.fd)
  }
}

/** Where a record lies in its journal, so that its text need not stay in memory. */
export interface Place {
  path: string
  offset: number
  length: number
}

/** Reads a journal of any size, a record at a time. A damaged line is reported and passed over. */
export function* readJournal(path: string, warn: (message: string) => void): Generator<[JournalRecord, Place]> {
  let number = 0
  for (const [bytes, offset] of linesOf(path)) {
    number++
    if (bytes.length === 0) continue
    const record = parse(bytes)
    if (!record) {
      warn(`${path}:${number}: the line is torn or damaged, and was left out. The other lines are whole.`)
      continue
    }
    if (record.type === 'start') checkFormatVersion(record, path)
    yield [record, { path, offset, length: bytes.length }]
  }
}

export function readRecordAt({ path, offset, length }: Place): JournalRecord | undefined {
  const bytes = Buffer.allocUnsafe(length)
  const fd = openSync(path, 'r')
  try {
    readSync(fd, bytes, 0, length, offset)
  } finally {
    closeSync(fd)
  }
  return parse(bytes)
}

function parse(bytes: Buffer): JournalRecord | undefined {
  try {
    const record = JSON.parse(bytes.toString()) as JournalRecord | null
    return typeof record?.type === 'string' ? record : undefined
  } catch {
    return undefined
  }
}

function* linesOf(path: string): Generator<[bytes: Buffer, offset: number]> {
  const fd = openSync(path, 'r')
  try {
    const chunk = Buffer.allocUnsafe(1 << 20)
    let rest = Buffer.alloc(0)
    let offset = 0
    for (let read = readSync(fd, chunk); read > 0; read = readSync(fd, chunk)) {
      rest = Buffer.concat([rest, chunk.subarray(0, read)])
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        yield [rest.subarray(0, end), offset]
        offset += end + 1
        rest = rest.subarray(end + 1)
      }
    }
    if (rest.length > 0) yield [rest, offset]
  } finally {
    closeSync(fd)
  }
}
