import { readAbInputs } from '../ab/inputs.js'
import { AB_FLAGS, maxEditsOf, runAb } from '../ab/run-ab.js'
import { writeWorkspace } from '../ab/workspace.js'
import { type Command, PROJECT_FLAGS } from '../command.js'
import { rootOf } from '../project.js'
import { optionsOf, STUDY_OPTIONS } from '../study.js'

export const command: Command = {
  usage: 'ab <A> <B> <fixtures> <rubric>',
  summary: 'Compare two prompts, each a file, a skill or a text, with no eval file',
  flags: {
    explain: { help: 'Measure each edit between A and B' },
    ...AB_FLAGS,
    root: PROJECT_FLAGS.root,
  },
  options: STUDY_OPTIONS,
  async run(invocation) {
    const root = rootOf(invocation)
    const overrides = optionsOf(invocation)
    const maxEdits = maxEditsOf(invocation)
    const { inputs, origins } = await readAbInputs(root, invocation.args, overrides)
    const { config, evalFile } = writeWorkspace(root, inputs)
    const request = { a: 'A', b: 'B', explain: invocation.flags.explain === true, maxEdits, origins }
    return runAb(invocation, request, { overrides, files: [evalFile], vitest: { root, config } })
  },
}
