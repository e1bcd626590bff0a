import { resolve } from 'node:path'
import { PROJECT } from './project.js'
import { VitestSession } from './session.js'

/**
 * `vitest related` and `--changed` follow imports, and prompts and datasets are read, not imported. So the eval files
 * are collected first, which sends no request, and those that read a changed file count as changed themselves.
 */
export async function addRelatedEvals({ vitest, dependencies }: VitestSession): Promise<void> {
  const { config } = vitest
  const { root, changed } = config
  const files = config.related ?? (changed ? await vitest.vcs.findChangedFiles({ root, changedSince: changed }) : [])
  if (files.every((file) => /\.[cm]?[jt]sx?$/.test(file))) return

  const { exitCode } = process
  const specs = await vitest.globTestSpecifications()
  await vitest.collectTests(specs.filter((spec) => spec.project.name === PROJECT))
  // Collecting resets both options, and fails the process for a broken file that may have nothing to do with the change.
  process.exitCode = exitCode
  config.changed = changed
  config.related = [
    ...new Set([...files, ...files.flatMap((file) => dependencies.readersOf(resolve(root, file)) ?? [])]),
  ]
}
