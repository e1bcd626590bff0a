import type { Vitest } from 'vitest/node'
import { type Driver, Session } from '../host/session.js'
import { Dependencies } from './dependencies.js'
import { isProjectNamed, type PluginOptions } from './project.js'

const KEY = Symbol.for('vitest-promptbench.session')

/** A session with the Vitest that drives it. */
export class VitestSession extends Session {
  readonly dependencies: Dependencies

  constructor(
    readonly vitest: Vitest,
    { alwaysRun = false, test: _test, ...options }: PluginOptions,
  ) {
    const { root, shard, ui } = vitest.config
    const dependencies = new Dependencies(vitest)
    const driver: Driver = {
      root,
      mayPay: alwaysRun || isProjectNamed(vitest),
      shard: shard ?? null,
      isUi: Boolean(ui),
      version: vitest.version,
      configFile: vitest.vite.config.configFile,
      testNamePattern: () => vitest.getGlobalTestNamePattern(),
      isUpdating: () => vitest.getRootProject().serializedConfig.snapshotOptions.updateSnapshot === 'all',
      depends: (file, paths) => dependencies.add(file, paths),
    }
    super(driver, options, process.env)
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
