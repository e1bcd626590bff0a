import { join, relative } from 'node:path'
import type { TestProject, Vitest } from 'vitest/node'
import { slash } from '../core/values.js'
import { type Driver, Session } from '../host/session.js'
import { Dependencies } from './dependencies.js'
import { isProjectNamed, type PluginOptions } from './project.js'

const KEY = Symbol.for('vitest-promptbench.session')

/** A session with the Vitest that drives it. */
export class VitestSession extends Session {
  readonly vitest: Vitest
  readonly dependencies: Dependencies
  /** The eval files that did not load when they were looked at before the run. */
  broken: string[] = []

  constructor(
    readonly project: TestProject,
    { alwaysRun = false, test: _test, ...options }: PluginOptions,
  ) {
    const { vitest } = project
    const { root, shard, ui } = vitest.config
    const dependencies = new Dependencies(vitest)
    const driver: Driver = {
      root,
      mayPay: alwaysRun || isProjectNamed(vitest),
      shard: shard ?? null,
      isUi: Boolean(ui),
      version: vitest.version,
      isWatching: vitest.config.watch,
      // `--dir` narrows a run like any other filter, and takes no baseline out of the project.
      isEvalFile: (path) =>
        [path, join(project.config.dir || root, relative(root, path))].some((one) =>
          project.matchesTestGlob(slash(one)),
        ),
      testTimeoutMs: project.config.testTimeout,
      configFile: vitest.vite.config.configFile,
      testNamePattern: () => vitest.getGlobalTestNamePattern(),
      isUpdating: () => vitest.getRootProject().serializedConfig.snapshotOptions.updateSnapshot === 'all',
      depends: (file, paths) => dependencies.add(file, paths),
    }
    super(driver, options, process.env)
    this.vitest = vitest
    this.dependencies = dependencies
    Object.assign(vitest, { [KEY]: this })
  }

  override startPass(files: string[]): void {
    super.startPass(files)
    for (const file of files) this.dependencies.forget(file)
  }
}

/** The plugin is made anew for each project, so what must be single hangs on the Vitest instance. */
export function sessionOf(vitest: Vitest): VitestSession | undefined {
  return (vitest as Vitest & { [KEY]?: VitestSession })[KEY]
}
