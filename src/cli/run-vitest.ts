import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { ViteUserConfig } from 'vitest/config'
import type { CliOptions } from 'vitest/node'
import { messageOf, UserError } from '../core/errors.js'
import { type Job, JOB_VARIABLE } from '../host/job.js'
import { type RunOptions, variableOf } from '../core/options.js'
import type { Pass } from '../host/session.js'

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
}: VitestRun): Promise<{ pass: Pass; code: number }> {
  const config = resolve(options.root ?? '.', options.config || '.')
  if (!existsSync(config)) throw new UserError(`${config} does not exist. Check --root and --config.`)
  const [{ startVitest }, { sessionOf }] = await Promise.all([import('vitest/node'), import('../plugin/session.js')])
  const restoreEnv = setEnv({
    ...Object.fromEntries(Object.entries(overrides).map(([name, value]) => [variableOf(name), String(value)])),
    [JOB_VARIABLE]: JSON.stringify(job),
  })
  const restoreStdout = job.quiet ? divertStdout() : undefined
  process.exitCode = undefined
  const quiet = job.quiet ? { reporters: [{}] } : {}
  const vitest = await startVitest('test', files, { ...quiet, ...options, run: true, project: ['evals'] }, vite)
    .catch((error: unknown) => {
      if (/No projects (matched|were found)/.test(String(error))) return
      throw error instanceof UserError ? error : cannotStart(error)
    })
    .finally(() => {
      restoreEnv()
      restoreStdout?.()
    })
  const session = vitest ? sessionOf(vitest) : undefined
  if (!session) {
    throw new UserError(
      'The Vitest config has no evals project. Add promptbench() to its plugins, or start with `promptbench init`.',
    )
  }
  return { pass: session.pass, code: Number(process.exitCode ?? 0) }
}

/** Faults of evals are reported within the run, so what escapes it is the config's, with a stack that is all Vite's. */
function cannotStart(error: unknown): UserError {
  const cause = stripVTControlCharacters(messageOf(error)).trim()
  return new UserError(
    `Vitest could not start: ${cause}\nCheck the Vitest config. \`vitest run\` shows the whole stack.`,
  )
}

/** Gives the way back, since a command can run Vitest more than once. */
function setEnv(values: Record<string, string>): () => void {
  const before = Object.keys(values).map((name) => [name, process.env[name]] as const)
  Object.assign(process.env, values)
  return () => {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
  }
}

/** Standard output is the command's when it prints the result itself, whatever the user's config or plugins log. */
function divertStdout(): () => void {
  const write = process.stdout.write.bind(process.stdout)
  process.stdout.write = process.stderr.write.bind(process.stderr)
  return () => void (process.stdout.write = write)
}
