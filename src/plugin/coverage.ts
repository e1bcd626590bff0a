import type { CoverageProvider, TestModule, Vitest } from 'vitest/node'
import { isEvals } from './project.js'

const wrapped = new WeakSet<object>()

/** What a file of skipped evals imports has been loaded, not tested, so it must not move the project's coverage. */
export function leaveSkippedUncovered(vitest: Vitest): void {
  const provider = (vitest as Vitest & { coverageProvider?: CoverageProvider | null }).coverageProvider
  if (!provider || wrapped.has(provider)) return
  wrapped.add(provider)
  const take = provider.onAfterSuiteRun.bind(provider)
  provider.onAfterSuiteRun = (meta) => {
    const own = vitest.state
      .getFiles()
      .filter(({ projectName, name }) => projectName === meta.projectName && meta.testFiles.includes(name))
      .map((file) => vitest.state.getReportedEntity(file) as TestModule)
    return own.length > 0 && own.every(isSkippedEval) ? undefined : take(meta)
  }
}

/** By what was collected, since the results may still be on their way. */
function isSkippedEval({ project, children }: TestModule): boolean {
  return isEvals(project) && [...children.allTests()].every(({ options }) => ['skip', 'todo'].includes(options.mode))
}
