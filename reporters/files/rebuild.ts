import { analyzeRun } from '../../src/analysis/analyze.js'
import type { Summary } from '../../src/analysis/summary.js'
import { type Manifest, readManifest } from '../../src/store/manifest.js'
import { writeOutputs } from './outputs.js'
import { readRun } from '../../src/store/read-run.js'
import type { RunData } from '../../src/core/run-data.js'

export interface RebuiltRun {
  run: RunData
  summary: Summary
  manifest: Manifest
  /** A message for each file that could not be written. */
  failures: string[]
}

/** Makes every derived file again, from the run's folder alone. */
export async function rebuildRun(dir: string): Promise<RebuiltRun> {
  const manifest = readManifest(dir)
  const run = readRun(dir)
  const summary = analyzeRun(run)
  return { run, summary, manifest, failures: await writeOutputs(dir, run, summary, manifest) }
}
