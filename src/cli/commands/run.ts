import { OPTION_NAMES } from '../../core/options.js'
import { type Command, JSON_FLAG, PROJECT_FLAGS, UPDATE_FLAG } from '../command.js'
import { concludePass } from '../output.js'
import { runVitest } from '../run-vitest.js'
import { SELECTION_FLAGS, vitestOptions } from '../selection.js'

export const command: Command = {
  usage: 'run [...files]',
  summary: 'Run the evals, as `vitest run --project evals` does',
  flags: { ...PROJECT_FLAGS, ...SELECTION_FLAGS, ...UPDATE_FLAG, ...JSON_FLAG },
  options: OPTION_NAMES,
  async run(invocation) {
    const { args: files, flags, overrides } = invocation
    const job = { kind: 'run' as const, runs: [], quiet: flags.json === true }
    return concludePass(invocation, await runVitest({ job, overrides, files, vitest: vitestOptions(invocation) }))
  },
}
