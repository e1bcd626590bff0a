import { rmSync } from 'node:fs'
import { compareEvals, type EvalChange } from '../analysis/verdicts/compare-runs.js'
import type { EvalData } from '../core/run-data.js'
import type { LiveRun } from './live-run.js'

/** The latest runs of a watch stay on disk. The replies of older ones are still in the cache. */
const KEPT_RUNS = 5

/** Remembers each eval's last result in watch mode, to tell what an edit did. */
export class WatchHistory {
  private readonly latest = new Map<string, EvalData>()
  private readonly dirs: string[] = []

  add(run: LiveRun): EvalChange[] {
    this.dirs.push(run.dir)
    for (const dir of this.dirs.splice(0, Math.max(this.dirs.length - KEPT_RUNS, 0)))
      rmSync(dir, { recursive: true, force: true })
    // A cancelled run is no mark to measure the next edit from.
    if (run.data.stopped !== null) return []
    return [...run.data.evals].flatMap(([name, data]) => {
      const before = this.latest.get(name)
      this.latest.set(name, data)
      return before ? compareEvals(before, data) : []
    })
  }
}
