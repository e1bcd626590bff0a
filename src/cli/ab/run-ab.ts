import { join, relative } from 'node:path'
import { renderEstimates } from '../../../reporters/terminal/estimates.js'
import { type Flag, type Invocation, JSON_FLAG } from '../command.js'
import { rootOf } from '../project.js'
import { runVitest, type VitestRun } from '../run-vitest.js'
import { UserError } from '../../core/errors.js'
import { plain } from '../../core/plain-text.js'
import { readDotenv } from '../../host/dotenv.js'
import { OPTION_NAMES, overridesFrom, readOption, type RunOptions } from '../../core/options.js'
import { terminalStyle } from '../../../reporters/terminal/style.js'
import { auditTrail } from '../../../reporters/files/audit-trail.js'
import { type AbRequest, DEFAULT_MAX_EDITS } from '../../core/ab-plan.js'

export const AB_FLAGS = {
  runs: { placeholder: 'n', help: 'The same as --trials. Defaults to 5' },
  'max-edits': {
    placeholder: 'n',
    help: `Merge neighbouring edits beyond this many. Defaults to ${DEFAULT_MAX_EDITS}`,
  },
  ...JSON_FLAG,
} satisfies Record<string, Flag>

export const AB_OPTIONS = OPTION_NAMES.filter(
  (name) => !['prompts', 'stopEarly', 'baselineRef', 'acceptBaseline', 'noConfirm'].includes(name),
)

/** The options that flags, variables and `.env` set. */
export function optionsOf(invocation: Invocation): Partial<RunOptions> {
  const { runs } = invocation.flags
  return {
    ...overridesFrom({ ...readDotenv(rootOf(invocation)), ...process.env }),
    ...invocation.overrides,
    ...(runs !== undefined && { trials: readOption('trials', String(runs), '--runs') as number }),
    // An empty list unsets the variable. The comparison decides which prompts run.
    prompts: [],
  }
}

export function maxEditsOf({ flags }: Invocation): number {
  return readOption('trials', String(flags['max-edits'] ?? DEFAULT_MAX_EDITS), '--max-edits') as number
}

/** Runs a comparison, prints its verdict and gives the exit code. An explanation's cost is printed first. */
export async function runAb(invocation: Invocation, ab: AbRequest, run: Omit<VitestRun, 'job'>): Promise<number> {
  const isJson = invocation.flags.json === true
  const { overrides } = run
  if (ab.explain || overrides.dryRun) {
    const job = { kind: 'run' as const, runs: [], quiet: true, ab }
    const { pass } = await runVitest({ ...run, job, overrides: { ...overrides, dryRun: true } })
    const { problems = [], estimates } = pass
    if (problems.length > 0) throw new UserError(problems.join('\n'))
    checkOneEval(ab, [...new Set(estimates.map((estimate) => estimate.eval))])
    const title = overrides.dryRun ? undefined : 'Cost of explaining'
    console[isJson ? 'error' : 'log'](renderEstimates(pass, overrides.maxCost, terminalStyle(), title))
    if (overrides.dryRun && isJson) console.log(JSON.stringify({ estimates }, null, 2))
    if (overrides.dryRun) return 0
  }

  const { pass, code } = await runVitest({
    ...run,
    job: { kind: 'run', runs: [], quiet: isJson, ab },
    overrides: { ...overrides, dryRun: false },
    vitest: { ...run.vitest, reporters: [{}] },
  })
  const summary = pass.summary?.evals.find((one) => one.ab)
  const data = summary && pass.run?.data.evals.get(summary.name)
  if (!pass.run || !summary?.ab || !data) {
    if (isJson || !pass.problems?.length)
      throw new UserError(pass.problems?.join('\n') || 'The comparison did not run.')
    return 1
  }
  const dir = relative(process.cwd(), pass.run.dir)
  const files = { comparison: join(dir, 'comparison.md'), runs: join(dir, 'runs.json') }
  if (isJson) {
    for (const { message } of pass.summary?.reasons ?? []) console.error(plain(message))
    console.log(JSON.stringify({ files, ...auditTrail(pass.run.dir, data, summary, summary.ab) }, null, 2))
  } else console.log(plain(`${summary.ab.verdict}\n\nSee ${files.comparison}, and runs.json beside it.`))
  return code
}

function checkOneEval(ab: AbRequest, names: string[]): void {
  if (names.length > 1) throw new UserError(`The file has several evals: ${names.join(', ')}. Name one of them.`)
  if (names.length === 1) return
  throw new UserError(
    ab.eval === undefined
      ? 'The file has no eval that runs. Its name must end in .eval.ts, and its describePrompt must not be skipped.'
      : `There is no eval or eval file "${ab.eval}". \`promptbench validate\` lists the evals.`,
  )
}
