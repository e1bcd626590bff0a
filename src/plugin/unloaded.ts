import { relative } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { TestModule } from 'vitest/node'
import { slash } from '../core/values.js'

const CAUSE_LENGTH = 160

declare module 'vitest' {
  interface TaskMeta {
    /** Set on an eval file that a bare `vitest` skipped: what it threw as it loaded. */
    promptbenchUnloaded?: string
  }
}

export function failsToLoad(module: TestModule): boolean {
  return module.errors().length > 0 || module.meta().promptbenchUnloaded !== undefined
}

/** The one line that a bare `vitest` gives to an eval file that does not load. */
export function whySkipped(module: TestModule, root: string): string | undefined {
  const { promptbenchUnloaded } = module.meta()
  if (promptbenchUnloaded === undefined) return undefined
  const thrown = stripVTControlCharacters(promptbenchUnloaded).replace(/\s+/g, ' ').trim()
  const cause = thrown.length > CAUSE_LENGTH ? `${thrown.slice(0, CAUSE_LENGTH)}…` : thrown
  return `${slash(relative(root, module.moduleId))} was skipped, since it does not load: ${cause.replace(/\.$/, '')}. \`vitest run --project evals\` shows more.`
}
