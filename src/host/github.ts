import { appendFileSync } from 'node:fs'
import type { Summary } from '../analysis/summary.js'
import { messageOf } from '../core/errors.js'

/** Under GitHub Actions, adds the verdict to the job's summary. Gives a message if it cannot. */
export async function addToJobSummary(summary: Summary): Promise<string[]> {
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
