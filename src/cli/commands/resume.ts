import { type Command, PROJECT_FLAGS } from '../command.js'
import { findRun, rootOf } from '../project.js'
import { rerun } from '../rerun.js'

export const command: Command = {
  usage: 'resume [id]',
  summary: 'Finish a run: ask only for what is missing or erred',
  flags: PROJECT_FLAGS,
  options: ['concurrency', 'maxCost', 'offline', 'retries', 'timeoutMs'],
  async run(invocation) {
    const { code } = await rerun(
      { kind: 'resume', runs: [findRun(rootOf(invocation), invocation.args[0])] },
      invocation,
    )
    return code
  },
}
