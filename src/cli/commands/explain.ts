import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { AB_FLAGS, AB_OPTIONS, maxEditsOf, optionsOf, runAb } from '../ab/run-ab.js'
import { UserError } from '../../core/errors.js'
import { type Command, PROJECT_FLAGS } from '../command.js'
import { rootOf } from '../project.js'

export const command: Command = {
  usage: 'explain <eval> <a> <b>',
  summary: 'Measure each edit between two prompts of an eval, given by its name or file',
  flags: { ...AB_FLAGS, ...PROJECT_FLAGS },
  options: AB_OPTIONS,
  run(invocation) {
    const [wanted = '', a = '', b = ''] = invocation.args
    if (a === b) throw new UserError(`Both prompts are "${a}". Name two different ones.`)
    const root = rootOf(invocation)
    const path = resolve(root, wanted)
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile()
    return runAb(
      invocation,
      { eval: isFile ? undefined : wanted, a, b, explain: true, maxEdits: maxEditsOf(invocation) },
      {
        overrides: optionsOf(invocation),
        files: isFile ? [path] : [],
        vitest: { root, config: invocation.flags.config as string | undefined },
      },
    )
  },
}
