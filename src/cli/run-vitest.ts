import type { ViteUserConfig } from 'vitest/config'
import type { CliOptions } from 'vitest/node'
import { UserError } from '../errors.js'
import { type Job, JOB_VARIABLE } from '../plugin/job.js'
import { type RunOptions, variableOf } from '../plugin/options.js'
import type { Round } from '../plugin/session.js'

export interface VitestRun {
  job: Job
  /** They outrank the environment's. */
  overrides: Partial<RunOptions>
  /** Vitest's file filters. */
  files?: string[]
  vitest: CliOptions
  vite?: ViteUserConfig
}

/** Runs the evals project in this process, so that every command uses the one engine. */
export async function runVitest({
  job,
  overrides,
  files = [],
  vitest: options,
  vite,
}: VitestRun): Promise<{ round: Round; code: number }> {
  const [{ startVitest }, { sessionOf }] = await Promise.all([import('vitest/node'), import('../plugin/session.js')])
  for (const [name, value] of Object.entries(overrides)) process.env[variableOf(name)] = String(value)
  process.env[JOB_VARIABLE] = JSON.stringify(job)
  process.exitCode = undefined
  // Standard output is the command's when it prints the result itself.
  const quiet = job.quiet ? { reporters: [{}] } : {}
  const vitest = await startVitest('test', files, { ...quiet, ...options, run: true, project: ['evals'] }, vite, {
    stdout: job.quiet ? process.stderr : process.stdout,
  }).catch((error: unknown) => {
    if (!/No projects (matched|were found)/.test(String(error))) throw error
  })
  const session = vitest ? sessionOf(vitest) : undefined
  if (!session) {
    throw new UserError(
      'The Vitest config has no evals project. Add promptbench() to its plugins, or start with `promptbench init`.',
    )
  }
  return { round: session.round, code: Number(process.exitCode ?? 0) }
}
