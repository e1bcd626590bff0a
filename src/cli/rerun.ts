import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { CliOptions } from 'vitest/node'
import { UserError } from '../errors.js'
import type { Job } from '../plugin/job.js'
import type { RunOptions } from '../plugin/options.js'
import { readManifest } from '../store/manifest.js'
import type { Invocation } from './command.js'
import { rootOf } from './project.js'
import { runVitest } from './run-vitest.js'

/** The options that make a run what it is. Limits, such as the cost cap, belong to one sitting. */
const DEFINING = [
  'models',
  'prompts',
  'cases',
  'trials',
  'seed',
  'noJudge',
  'judgeModel',
  'baselineRef',
  'acceptBaseline',
] as const

/** Runs the evals of stored runs again, as the first of them was invoked. */
export function rerun(job: Job, invocation: Invocation, more: CliOptions = {}): ReturnType<typeof runVitest> {
  const root = rootOf(invocation)
  const stored = readManifest(job.runs[0] ?? '').invocation
  const missing = stored.files.find((file) => !existsSync(join(root, file)))
  if (missing) throw new UserError(`The run was made by ${missing}, which is not in ${root}.`)
  const kept = DEFINING.flatMap((name) =>
    stored.overrides[name] === undefined ? [] : [[name, stored.overrides[name]]],
  )
  const { shard } = stored
  return runVitest({
    job,
    overrides: { ...(Object.fromEntries(kept) as Partial<RunOptions>), ...invocation.overrides },
    files: stored.files.map((file) => join(root, file)),
    vitest: {
      root,
      config: (invocation.flags.config as string | undefined) ?? stored.config ?? undefined,
      testNamePattern: stored.testNamePattern ?? undefined,
      shard: shard && job.kind !== 'merge' ? `${shard.index}/${shard.count}` : undefined,
      ...more,
    },
  })
}
