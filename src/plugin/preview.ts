import { resolve } from 'node:path'
import type { TestModule, TestSpecification, Vitest } from 'vitest/node'
import { isEvals } from './project.js'
import type { VitestSession } from './session.js'
import { failsToLoad } from './unloaded.js'

/** Before a run of only some files, loads the eval files to learn what they read and guard. That sends no request. */
export class Preview {
  private filters: string[] = []

  constructor(private readonly session: VitestSession) {
    // No hook is told the file filters in time.
    const { vitest } = session
    const start = vitest.start.bind(vitest)
    vitest.start = (filters) => start((this.filters = filters ?? []))
  }

  async run(): Promise<void> {
    const { vitest, settings, dependencies, job } = this.session
    const { config } = vitest
    const { root, changed, related } = config
    const files = related ?? (changed ? await vitest.vcs.findChangedFiles({ root, changedSince: changed }) : [])
    // `vitest related` and `--changed` follow imports, and prompts and datasets are read, not imported.
    const mayBeRead = files.some((file) => !/\.[cm]?[jt]sx?$/.test(file))
    // In CI, the gates of the files that are left out must be named.
    const needsGuards = settings.isCi && settings.mayPay && !settings.options.dryRun && !job.study
    if (mayBeRead || (needsGuards && (changed || related))) await this.collect([])
    else if (needsGuards && this.filters.length > 0)
      await this.collect(await vitest.globTestSpecifications(this.filters))
    if (mayBeRead)
      config.related = [
        ...new Set([...files, ...files.flatMap((file) => dependencies.readersOf(resolve(root, file)) ?? [])]),
      ]
  }

  private async collect(except: TestSpecification[]): Promise<void> {
    const { vitest } = this.session
    const { changed, related } = vitest.config
    const { exitCode } = process
    const specs = (await vitest.globTestSpecifications()).filter(
      (spec) => isEvals(spec.project) && !except.some(({ moduleId }) => moduleId === spec.moduleId),
    )
    if (specs.length === 0) return
    const { testModules } = await vitest.collectTests(specs)
    this.session.broken = testModules.filter(failsToLoad).map(({ moduleId }) => moduleId)
    // Collecting resets both options, and fails the process for a broken file that may have nothing to do with the run.
    process.exitCode = exitCode
    Object.assign(vitest.config, { changed, related })
  }
}

/** `vitest list` on Vitest 5 reads files without running them, and an eval's tests are known only once it has loaded. */
export function listByLoading(vitest: Vitest): void {
  type Parse = (specs: TestSpecification[], options?: object) => Promise<TestModule[]>
  const parser = vitest as Vitest & { parseSpecifications?: Parse }
  if (!parser.parseSpecifications) return
  // From the class, since a restart comes here again.
  const parse = (Object.getPrototypeOf(vitest) as { parseSpecifications: Parse }).parseSpecifications.bind(vitest)
  parser.parseSpecifications = async (specs, options) => {
    const own = specs.filter(({ project }) => isEvals(project))
    const others = await parse(
      specs.filter((spec) => !own.includes(spec)),
      options,
    )
    if (own.length === 0) return others
    const { unhandledErrors } = await vitest.collectTests(own)
    if (unhandledErrors.length > 0) throw new AggregateError(unhandledErrors, 'The eval files could not be listed.')
    return [...others, ...own.flatMap(({ testModule }) => testModule ?? [])]
  }
}
