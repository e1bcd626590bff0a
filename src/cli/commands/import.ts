import { resolve } from 'node:path'
import { UserError } from '../../core/errors.js'
import { plain } from '../../core/plain-text.js'
import { type Command, JSON_FLAG, ROOT_FLAG } from '../command.js'
import { importFile } from '../import/import-file.js'
import { printResult } from '../output.js'
import { rootOf } from '../project.js'

export const command: Command = {
  usage: 'import <file>',
  summary: "Turn a promptfoo config into an eval, or another tool's cases or logs into a dataset",
  flags: {
    name: { placeholder: 'name', help: 'What to call the eval and its files' },
    out: { placeholder: 'file', help: 'The JSONL dataset to create or add to. Defaults to datasets/<name>.jsonl' },
    sample: { placeholder: 'n', help: 'Take only this many cases, drawn by --seed' },
    'expect-replies': { help: "Make each logged reply its case's expected value" },
    'drop-system': { help: "Leave a log's system messages out" },
    ...ROOT_FLAG,
    ...JSON_FLAG,
  },
  options: ['seed'],
  async run(invocation) {
    const { args, flags, overrides } = invocation
    const [name, out, sample] = [flags.name, flags.out, flags.sample].map((flag) => flag?.toString())
    if (sample !== undefined && !/^[1-9]\d*$/.test(sample)) {
      throw new UserError(`--sample is "${sample}", but must be a whole number from 1.`)
    }
    if (name !== undefined && !/^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u.test(name)) {
      throw new UserError(`--name is "${name}", but names files. Use letters, digits and dashes.`)
    }
    const root = rootOf(invocation)
    const imported = await importFile(root, resolve(args[0] ?? ''), {
      name,
      out: out && resolve(out),
      sample: sample === undefined ? undefined : Number(sample),
      seed: overrides.seed ?? 0,
      expectReplies: flags['expect-replies'] === true,
      dropSystem: flags['drop-system'] === true,
    })
    const { created, summary, left, steps } = imported
    const listed = left.length > 0 ? ['', 'Not carried over:', ...left.map((line) => `  ${line}`)] : []
    printResult(invocation, imported, () =>
      plain([...created.map((file) => `Created ${file}`), summary, ...listed, '', ...steps].join('\n')),
    )
    return 0
  },
}
