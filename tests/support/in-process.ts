import { MessageChannel } from 'node:worker_threads'
import { vi } from 'vitest'
import { renderTerminal } from '../../reporters/terminal/terminal.js'
import { collect, gate, pairwise, trial } from '../../src/authoring/declarations.js'
import { runGate } from '../../src/authoring/gates/gate-test.js'
import { Link } from '../../src/authoring/link.js'
import { openEval, runOpenEval } from '../../src/authoring/open-eval.js'
import { finishRun } from '../../src/host/finish.js'
import { serve } from '../../src/host/host.js'
import { JOB_VARIABLE } from '../../src/host/job.js'
import { Session } from '../../src/host/session.js'
import '../../src/index.js'
import { createProject } from './project.js'

/** The arguments of `describePrompt`. */
export type Eval = [name: string, config: object, body?: (helpers: any) => void]

/**
 * A project whose evals run in this process: the real loader, engine, host, broker and files, with no Vitest around
 * them. Use `createProject` for what only Vitest does, such as tests, hooks, flags and watching.
 */
export function createInProcess(files: Record<string, string | Uint8Array> = {}) {
  const project = createProject(files)

  /** `env` holds the variables of the run. `job` is what a command would ask, such as `{ kind: 'resume', runs }`. */
  async function run(
    evals: Eval[],
    env: Record<string, string> = {},
    { update = false, mayPay = true, shard = null, job }: any = {},
  ) {
    // Models read their keys from the process.
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
    const driver = {
      root: project.dir,
      mayPay,
      shard,
      isUi: false,
      version: '4',
      configFile: undefined,
      testNamePattern: () => undefined,
      isUpdating: () => update,
      depends: () => {},
    }
    const session = new Session(driver, {}, { ...env, ...(job && { [JOB_VARIABLE]: JSON.stringify(job) }) })
    const path = project.path('a.eval.ts')
    session.startPass([path])
    const { port1, port2 } = new MessageChannel()
    serve(session, port2, () => {})
    const link = new Link(port1)
    try {
      const faults = (await Promise.all(evals.map((one) => runOne(link, path, one)))).flat()
      await link.host.ask('sync')
      const { pass } = session
      const { summary, fails = faults.length > 0 } = pass.run ? await finishRun(session, pass.run, faults) : {}
      const output = summary ? renderTerminal(summary, { width: 140, color: false }) : ''
      const { estimates, hints } = pass
      return {
        summary,
        code: Number(fails),
        faults,
        estimates,
        hints: [...hints],
        output,
        flat: output.replace(/\s+/g, ' '),
      }
    } finally {
      port1.close()
      vi.unstubAllEnvs()
    }
  }

  return { ...project, run }
}

/** Gives the eval's faults. */
async function runOne(link: Link, path: string, [name, config, body]: Eval): Promise<string[]> {
  const declared = collect(() => body?.({ trial, gate, pairwise }))
  const opening = await openEval(link, { name, path, config: config as any, declared })
  if (opening.state !== 'ready') return opening.state === 'faulty' ? opening.faults : []
  const { open } = opening
  const { data } = (await runOpenEval(open, open.experiment.plan)) ?? {}
  for (const planned of data?.plan.gates ?? []) {
    const declaredGate = open.gates.find((one) => one.name === planned.name)!
    // A gate that fails has journaled why.
    await runGate(open, declaredGate, planned.model, data!, () => []).catch(() => {})
  }
  return []
}
