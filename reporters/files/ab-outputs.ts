import type { Summary } from '../../src/analysis/summary.js'
import type { RunData } from '../../src/core/run-data.js'

/** How to make the two files that only an A/B run has, by name. */
export function abOutputs(dir: string, run: RunData, summary: Summary): Record<string, () => Promise<string>> {
  const compared = summary.evals.find((one) => one.ab)
  const data = compared && run.evals.get(compared.name)
  if (!compared?.ab || !data) return {}
  const { ab } = compared
  return {
    'comparison.md': async () =>
      (await import('../markdown/comparison.js')).renderComparison(summary, compared, ab, data.plan),
    'runs.json': async () =>
      `${JSON.stringify((await import('./audit-trail.js')).auditTrail(dir, data, compared, ab), null, 2)}\n`,
  }
}
