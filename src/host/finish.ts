import { appendFileSync } from 'node:fs'
import { writeOutputs } from '../../reporters/files/outputs.js'
import { exitsNonZero } from '../analysis/status.js'
import type { Summary } from '../analysis/summary.js'
import { messageOf } from '../core/errors.js'
import type { LiveRun } from './live-run.js'
import type { Session } from './session.js'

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

/** Under GitHub Actions, adds the verdict to the job's summary. Gives a message if it cannot. */
async function addToJobSummary(summary: Summary): Promise<string[]> {
  const path = process.env.GITHUB_STEP_SUMMARY
  // A shard has no verdict, unless it has failed by itself.
  const awaitsMerge = summary.evals.some(({ shard }) => shard) && summary.status !== 'failed' && !summary.stopped
  if (!path || awaitsMerge) return []
  const { renderMarkdown } = await import('../../reporters/markdown/markdown.js')
  try {
    appendFileSync(path, `\n${renderMarkdown(summary, { short: true })}`)
    return []
  } catch (error) {
    return [`The job summary ${path} could not be written (${messageOf(error)}).`]
  }
}
