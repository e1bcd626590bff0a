import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { listed } from '../analysis/wording.js'
import type { DeclaredEval } from '../core/protocol.js'
import { slash } from '../core/values.js'
import { baselinePath, type FoundBaseline } from '../store/baselines.js'
import type { Session } from './session.js'

export interface Unguarded {
  /** Baselines that have lost their eval, which fails anywhere. */
  problems: string[]
  /** What guards the project and was left out of this pass, which fails in CI. */
  unmeasured: string[]
}

/** A pass is earned: whatever can fail the project must have been run, or else be named. `broken` are the files that did not load. */
export async function findUnguarded(session: Session, broken: readonly string[]): Promise<Unguarded> {
  const { settings, pass, declared, job } = session
  const { root, options, mayPay } = settings
  const fromRoot = (path: string): string => slash(relative(root, path))
  const isStudy = job.study !== undefined || pass.plans.some((plan) => plan.isStudy)
  if (isStudy || options.dryRun || (!mayPay && !pass.run)) return { problems: [], unmeasured: [] }

  const baselines = await session.baselines()
  const baselineOf = ({ name, path }: DeclaredEval): FoundBaseline | undefined =>
    baselines.find((one) => join(root, one.path) === baselinePath(root, { name, file: fromRoot(path) }))
  const claimed = new Set(declared.map(baselineOf))
  const isKnown = (path: string): boolean =>
    !broken.includes(path) &&
    (pass.files.includes(path) || declared.some((one) => one.path === path) || (mayPay && !existsSync(path)))
  const unclaimed = baselines.filter((one) => !claimed.has(one))
  const lost = unclaimed.filter(({ file }) => isKnown(slash(join(root, file))))
  const accept = options.baselineRef === undefined ? '' : ', and set PROMPTBENCH_ACCEPT_BASELINE=1 for this change'
  const problems = lost.map(({ source, file }) => {
    const gone = existsSync(join(root, file)) ? `that ${file} no longer has` : `whose file, ${file}, is gone`
    return `${source} is the baseline of an eval ${gone}. If the eval was renamed or removed on purpose, delete that baseline${accept}.`
  })
  // The merge of the shards decides what they leave out, and nobody asked a bare `vitest` for the evals.
  if (!settings.isCi || !mayPay || settings.shard || pass.isRerun) return { problems, unmeasured: [] }

  const leftOut = declared.flatMap((one) => {
    const guards = [...one.guards, ...(baselineOf(one) ? ['its baseline'] : [])]
    if (guards.length === 0 || pass.run?.hasBegun(one.name)) return []
    const why = one.skipped ?? (pass.files.includes(one.path) ? 'it was skipped' : 'its file was left out')
    return `The eval "${one.name}" did not run (${why}), so this is undecided: ${listed(guards)}.`
  })
  const unloaded = [
    ...broken
      .filter((path) => !pass.files.includes(path))
      .map((path) => `${fromRoot(path)} was left out and does not load, so its gates are undecided.`),
    ...unclaimed
      .filter((one) => !lost.includes(one) && !broken.includes(slash(join(root, one.file))))
      .map(({ source, file }) => `${file} did not run, so its baseline ${source} is undecided.`),
  ]
  return { problems, unmeasured: [...leftOut, ...unloaded] }
}
