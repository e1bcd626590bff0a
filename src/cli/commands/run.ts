import { OPTION_NAMES } from '../../plugin/options.js'
import { type Command, JSON_FLAG, PROJECT_FLAGS, UPDATE_FLAG } from '../command.js'
import { concludeRound } from '../output.js'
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
    return concludeRound(invocation, await runVitest({ job, overrides, files, vitest: vitestOptions(invocation) }))
  },
}
