import { createWriteStream } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { messageOf, UserError } from '../../core/errors.js'
import { type Command, ROOT_FLAG } from '../command.js'
import { csvLines, jsonLines } from '../export-formats.js'
import { readTrials } from '../export-rows.js'
import { warn } from '../output.js'
import { findRun, rootOf } from '../project.js'

export const command: Command = {
  usage: 'export [id]',
  summary: "Write a run's trials, with their replies and scores, as JSONL or CSV",
  flags: {
    ...ROOT_FLAG,
    format: { placeholder: 'name', help: 'jsonl or csv. Defaults to the ending of --out, else jsonl' },
    out: { placeholder: 'file', short: 'o', help: 'Write to this file instead of standard output' },
    json: { help: 'The same as --format jsonl' },
  },
  async run(invocation) {
    const { json } = invocation.flags
    const out = invocation.flags.out as string | undefined
    const format = String(invocation.flags.format ?? (!json && /\.csv$/i.test(out ?? '') ? 'csv' : 'jsonl'))
    if (format !== 'jsonl' && format !== 'csv') throw new UserError(`--format is "${format}", but takes jsonl or csv.`)
    if (json && format === 'csv') throw new UserError('--json and --format csv ask for different things. Give one.')
    const dir = findRun(rootOf(invocation), invocation.args[0])
    if (out && dirname(resolve(out)) === dir && /(trials|errors)\.jsonl$|manifest\.json$/.test(out))
      throw new UserError(`${out} is part of the run, and cannot be made again. Choose another --out.`)

    const { run, rows } = readTrials(dir)
    warn(run.warnings)
    const lines = format === 'csv' ? csvLines(run, rows) : jsonLines(rows)
    try {
      const target = out ? createWriteStream(out) : process.stdout
      // Excel takes a file for UTF-8 only with this mark.
      if (out && format === 'csv') target.write('\uFEFF')
      await pipeline(lines, target, { end: Boolean(out) })
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException
      if (code === undefined) throw error
      // A reader such as `head` has all that it wants.
      if (code !== 'EPIPE') throw new UserError(`${out ?? 'The export'} could not be written (${messageOf(error)}).`)
    }
    return 0
  },
}
