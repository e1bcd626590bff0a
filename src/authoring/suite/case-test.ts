import type { TestContext } from 'vitest'
import type { Message } from '../../core/messages.js'
import { plain } from '../../core/plain-text.js'
import type { PlannedModel } from '../../core/plan.js'
import type { CriterionResult } from '../../core/records.js'
import type { FinishedTrial } from '../../engine/trial/run-trial.js'
import type { OpenEval } from '../open-eval.js'
import type { CaseResult, CaseTest } from './case-results.js'
import { failureAt } from './failures.js'

declare module 'vitest' {
  interface TaskMeta {
    /** Set on the tests that an eval makes. A case has its criteria's mean scores. */
    promptbench?: { isJournaled: boolean; scores?: Record<string, number>; failedRequired?: boolean }
  }
}

/** The body of a case's test. A low score is a measurement, so only a required criterion fails it. */
export async function reportCase(
  { experiment: { plan, prompts }, settings, link }: OpenEval,
  { prompt, model, testCase }: CaseTest,
  { trials, notRun }: CaseResult,
  test: TestContext,
  site: Error,
): Promise<void> {
  const asked = trials.length + notRun
  const results = trials.flatMap(({ record }) => (record.state === 'graded' ? record.criteria : []))
  const scored = results.filter((result) => result.state === 'scored')
  const means = plan.criteria.flatMap(({ name }): [string, number][] => {
    const own = scored.filter((result) => result.name === name)
    return own.length > 0 ? [[name, own.reduce((sum, { score }) => sum + score, 0) / own.length]] : []
  })
  test.task.meta.promptbench = { isJournaled: true, scores: Object.fromEntries(means) }
  // Transcripts would make JUnit files twenty times larger.
  if (settings.isUi)
    await annotate(model, prompts.render(prompt, testCase).request.messages, trials, means, async (text, title) =>
      test.annotate(await link.host.ask('scrub', text), title),
    )

  for (const { name } of plan.criteria.filter(({ required }) => required)) {
    const failures = scored.filter((result) => result.name === name && result.score < 1)
    if (!failures[0]) continue
    test.task.meta.promptbench.failedRequired = true
    const reason = await link.host.ask('scrub', failures[0].reason)
    throw failureAt(site, `The required criterion "${name}" failed in ${failures.length} of ${asked} trials: ${reason}`)
  }
  // One test of the eval fails for all its errors, so that a wrong key is one message and not hundreds.
  const erred = trials.filter(
    ({ record }) => record.state === 'error' || record.criteria.some(({ state }) => state === 'error'),
  )
  if (erred.length > 0) test.skip(`${erred.length} of ${asked} trials erred`)
  if (notRun > 0) test.skip(`${notRun} of ${asked} trials did not run`)
  if (asked === 0) test.skip('no trial of it was asked for')
}

async function annotate(
  model: PlannedModel,
  messages: Message[],
  trials: FinishedTrial[],
  means: [string, number][],
  show: (text: string, title: string) => Promise<unknown>,
): Promise<void> {
  const mark = model.simulated ? ' (simulated)' : ''
  await show(plain(means.map(([name, mean]) => `${name} ${mean.toFixed(2)}`).join(' · ') || 'None'), `scores${mark}`)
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
