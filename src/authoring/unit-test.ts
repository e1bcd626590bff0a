import type { TestContext } from 'vitest'
import { plain } from '../plain-text.js'
import type { CriterionResult } from '../store/records.js'
import { failureAt } from './failures.js'
import type { LoadedEval, Unit } from './load-eval.js'
import type { FinishedTrial } from './run-trial.js'

declare module 'vitest' {
  interface TaskMeta {
    /** Set on the tests that an eval makes. A case has its criteria's mean scores. */
    promptbench?: { isJournaled: boolean; scores?: Record<string, number>; failedRequired?: boolean }
  }
}

/** The body of a case's test. A low score is a measurement, so only a required criterion fails it. */
export async function reportUnit(
  loaded: LoadedEval,
  unit: Unit,
  trials: FinishedTrial[],
  test: TestContext,
  site: Error,
): Promise<void> {
  const results = trials.flatMap(({ record }) => (record.state === 'graded' ? record.criteria : []))
  const scored = results.filter((result) => result.state === 'scored')
  const means = loaded.plan.criteria.flatMap(({ name }): [string, number][] => {
    const own = scored.filter((result) => result.name === name)
    return own.length > 0 ? [[name, own.reduce((sum, { score }) => sum + score, 0) / own.length]] : []
  })
  test.task.meta.promptbench = { isJournaled: true, scores: Object.fromEntries(means) }
  // Transcripts would make JUnit files twenty times larger.
  if (loaded.settings.isUi)
    await annotate(unit, trials, means, async (text, title) =>
      test.annotate(await loaded.link.host.ask('scrub', text), title),
    )

  for (const { name } of loaded.plan.criteria.filter(({ required }) => required)) {
    const failures = scored.filter((result) => result.name === name && result.score < 1)
    if (!failures[0]) continue
    test.task.meta.promptbench.failedRequired = true
    const reason = await loaded.link.host.ask('scrub', failures[0].reason)
    throw failureAt(
      site,
      `The required criterion "${name}" failed in ${failures.length} of ${unit.trials} trials: ${reason}`,
    )
  }
  // One test of the eval fails for all its errors, so that a wrong key is one message and not hundreds.
  const erred = trials.filter(
    ({ record }) => record.state === 'error' || record.criteria.some(({ state }) => state === 'error'),
  )
  if (erred.length > 0) test.skip(`${erred.length} of ${unit.trials} trials erred`)
  if (trials.length < unit.trials) test.skip(`${unit.trials - trials.length} of ${unit.trials} trials did not run`)
}

async function annotate(
  unit: Unit,
  trials: FinishedTrial[],
  means: [string, number][],
  show: (text: string, title: string) => Promise<unknown>,
): Promise<void> {
  const mark = unit.model.spec.kind === 'simulated' ? ' (simulated)' : ''
  await show(plain(means.map(([name, mean]) => `${name} ${mean.toFixed(2)}`).join(' · ') || 'None'), `scores${mark}`)
  const { messages } = unit.rendering.request
  // The UI runs an annotation's lines together, so each part gets its own.
  for (const { role, content } of messages) await show(content, `prompt: ${role}`)
  for (const { record, reply } of trials) {
    const name = `reply ${record.trial + 1}`
    if (reply) await show(reply.text || '(no text)', name + mark)
    if (record.state === 'error') await show(record.reason, `${name}: error`)
    else await show(record.criteria.map(describeResult).join(' · '), `${name}: criteria`)
  }
}

function describeResult(result: CriterionResult): string {
  const value = result.state === 'scored' ? result.score.toFixed(2) : result.state
  return `${result.name}: ${value}${'reason' in result && result.reason ? ` (${result.reason})` : ''}`
}
