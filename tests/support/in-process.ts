import { vi } from 'vitest'
import { renderTerminal } from '../../reporters/terminal/terminal.js'
import { JOB_VARIABLE } from '../../src/host/job.js'
import { Session } from '../../src/host/session.js'
import { driverOf, type Eval, runPass } from './pass.js'
import { createProject } from './project.js'

export type { Eval }

/**
 * A project whose evals run in this process: the real loader, engine, host, broker and files, with no Vitest around
 * them. Use `createLocalProject` for eval files and commands, and `createProject` for what only Vitest does, such as
 * tests, hooks, flags and watching.
 */
export function createInProcess(files: Record<string, string | Uint8Array> = {}) {
  const project = createProject(files)

  /** `env` holds the variables of the run. `job` is what a command would ask, such as `{ kind: 'resume', runs }`. */
  async function run(evals: Eval[], env: Record<string, string> = {}, { job, ...driven }: any = {}) {
    // Models read their keys from the process.
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
    try {
      const variables = { ...env, ...(job && { [JOB_VARIABLE]: JSON.stringify(job) }) }
      const session = new Session(driverOf(project.dir, driven), {}, variables)
      const result = await runPass(session, new Map([[project.path('a.eval.ts'), evals]]))
      const output = result.summary ? renderTerminal(result.summary, { width: 140, color: false }) : ''
      const { estimates, hints } = session.pass
      return { ...result, estimates, hints: [...hints], output, flat: output.replace(/\s+/g, ' ') }
    } finally {
      vi.unstubAllEnvs()
    }
  }

  return { ...project, run }
}
