import { writeOutputs } from '../../reporters/files/outputs.js'
import { exitsNonZero } from '../analysis/status.js'
import type { Summary } from '../analysis/summary.js'
import { addToJobSummary } from './github.js'
import { LiveRun } from './live-run.js'
import { Session } from './session.js'

/** Closes a pass's run and writes its derived files. `fails` says that the process must exit with an error. */
export async function finishRun(
  { pass, settings }: Session,
  run: LiveRun,
  problems: string[],
  unmeasured: string[] = [],
): Promise<{ summary: Summary; fails: boolean }> {
  for (const message of problems) run.record({ type: 'problem', message })
  for (const message of unmeasured) run.record({ type: 'unmeasured', message })
  const summary = (pass.summary = await run.finish())
  const unwritten = await writeOutputs(run.dir, run.data, summary, run.manifest)
  for (const failure of [...unwritten, ...(await addToJobSummary(summary))]) pass.hints.add(failure)
  const unpaid = new Set([...run.data.evals].filter(([, data]) => data.isUnpaid).map(([name]) => name))
  return { summary, fails: unwritten.length > 0 || exitsNonZero(summary, { ci: settings.isCi, unpaid }) }
}
