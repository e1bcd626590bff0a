import { MessageChannel } from 'node:worker_threads'
import { collect, gate, pairwise, trial } from '../../src/authoring/declarations.js'
import { runGate } from '../../src/authoring/gates/gate-test.js'
import { Link } from '../../src/authoring/link.js'
import { openEval, runOpenEval, skipEval } from '../../src/authoring/open-eval.js'
import { UserError } from '../../src/core/errors.js'
import { finishRun } from '../../src/host/finish.js'
import { findUnguarded } from '../../src/host/guards.js'
import { serve } from '../../src/host/host.js'
import type { Driver, Session } from '../../src/host/session.js'
import '../../src/index.js'

/** The arguments of `describePrompt`. */
export type Eval = [name: string, config: object, body?: (helpers: any) => void, mode?: 'skip']

export function driverOf(
  root: string,
  { update = false, mayPay = true, shard = null, testTimeoutMs, isWatching, depends = () => {} }: any = {},
): Driver {
  return {
    root,
    mayPay,
    shard,
    isUi: false,
    version: '4',
    testTimeoutMs,
    isWatching,
    configFile: undefined,
    testNamePattern: () => undefined,
    isUpdating: () => update,
    depends,
  }
}

/** Runs the evals of each file through the real loader, engine, host and broker, and finishes the run if one began. */
export async function runPass(session: Session, files: Map<string, Eval[]>) {
  session.startPass([...files.keys()])
  const { port1, port2 } = new MessageChannel()
  serve(session, port2, () => {})
  const link = new Link(port1)
  try {
    const runs = [...files].flatMap(([path, evals]) => evals.map((one) => runOne(link, path, one)))
    const ownFaults = (await Promise.all(runs)).flat()
    await link.host.ask('sync')
    const { pass } = session
    const { problems, unmeasured } = await findUnguarded(session, []).catch(({ message }) => ({
      problems: [message],
      unmeasured: [],
    }))
    const faults = [...ownFaults, ...problems, ...(pass.run ? [] : unmeasured)]
    pass.problems = faults
    const { summary, fails = false } = pass.run ? await finishRun(session, pass.run, faults, unmeasured) : {}
    return { summary, faults, code: Number(fails || faults.length > 0) }
  } finally {
    port1.close()
  }
}

/** Gives the eval's faults. */
async function runOne(link: Link, path: string, [name, config, body, mode]: Eval): Promise<string[]> {
  const declared = collect(() => body?.({ trial, gate, pairwise }))
  const opening = await (mode === 'skip' ? skipEval : openEval)(link, { name, path, config: config as any, declared })
  if (opening.state !== 'ready') return opening.state === 'faulty' ? opening.faults : []
  const { open } = opening
  const { data, fault } = await runOpenEval(open, open.experiment.plan).then(
    (conclusion) => ({ data: conclusion?.data, fault: undefined }),
    (error) => (error instanceof UserError ? { data: undefined, fault: error.message } : Promise.reject(error)),
  )
  if (fault) return [fault]
  for (const planned of data?.plan.gates ?? []) {
    const declaredGate = open.gates.find((one) => one.name === planned.name)!
    // A gate that fails has journaled why.
    await runGate(open, declaredGate, planned.model, data!, () => []).catch(() => {})
  }
  return []
}
