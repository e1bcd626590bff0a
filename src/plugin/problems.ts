import type { SerializedError, TestCase, TestModule } from 'vitest/node'
import { groupBy, sortedUnique } from '../core/collections.js'
import { messageOf } from '../core/errors.js'
import { variableOf } from '../core/options.js'
import { findUnguarded, type Unguarded } from '../host/guards.js'
import { isEvals } from './project.js'
import type { VitestSession } from './session.js'
import { failsToLoad } from './unloaded.js'

/** What fails a pass apart from its trials and gates, so that the summary never says "passed" beside a red run. */
export async function problemsOf(
  session: VitestSession,
  modules: readonly TestModule[],
  unhandled: readonly SerializedError[],
): Promise<Unguarded> {
  const own = modules.filter((module) => isEvals(module.project))
  const isOwn = (error: SerializedError): boolean =>
    own.length === modules.length || session.pass.files.includes(String(error.VITEST_TEST_PATH))
  const failures = [
    ...own.flatMap(failuresIn),
    ...unhandled.filter(isOwn).map(describeUnhandled),
    ...emptyFilters(session, modules),
    ...unmergedEvals(session),
    ...twinsInDryRun(session),
  ]
  const { problems, unmeasured } = await findUnguarded(session, brokenFiles(session, own)).catch((error: unknown) => ({
    problems: [messageOf(error)],
    unmeasured: [],
  }))
  return { problems: [...new Set([...failures, ...problems])], unmeasured }
}

/** `vitest run --merge-reports` runs no test, so it cannot decide what the shards left open. */
export async function whyNotMerged(session: VitestSession, modules: readonly TestModule[]): Promise<string[]> {
  const own = modules.filter((module) => isEvals(module.project))
  const evals = own
    .flatMap((module) => [...module.children.allSuites()])
    .flatMap((suite) => suite.meta().promptbenchEval ?? [])
  if (!evals.some(({ isShard }) => isShard)) return []
  if (!evals.some(({ isGuarded }) => isGuarded) && (await session.baselines()).length === 0) return []
  return [
    "Merging Vitest's reports decides no gate and no baseline. Give each shard's .promptbench folder to `promptbench merge`, and keep the evals out of these reports with --project '!evals'.",
  ]
}

function brokenFiles({ broken, pass }: VitestSession, modules: readonly TestModule[]): string[] {
  // A worker that died has reported nothing of its file.
  const loaded = modules.filter((module) => !failsToLoad(module) && !['queued', 'pending'].includes(module.state()))
  return [...broken, ...pass.files.filter((file) => !loaded.some(({ moduleId }) => moduleId === file))]
}

/** Vitest says only that a worker "emitted error", and keeps what happened as the cause. */
function describeUnhandled({ message, cause }: SerializedError): string {
  return message.startsWith('[vitest-pool]') && cause
    ? `A worker failed: ${cause.message}`
    : `Unhandled error: ${message}`
}

/** The tests that stand for cases, gates and baselines are in the journal already. */
function failuresIn(module: TestModule): string[] {
  const tests = [...module.children.allTests('failed')].filter((test) => !isJournaled(test))
  const errors = [...module.errors(), ...[...module.children.allSuites()].flatMap((suite) => suite.errors())]
  return [...errors, ...tests.flatMap((test) => test.result().errors ?? [])].map(({ name, message }) =>
    name === 'PromptbenchError' ? message : `${module.relativeModuleId}: ${message}`,
  )
}

/** A case fails by itself only for a required criterion. Anything else is a hook's doing. */
function isJournaled(test: TestCase): boolean {
  const meta = test.meta().promptbench
  return Boolean(meta?.scores ? meta.failedRequired : meta?.status)
}

function emptyFilters(
  { settings: { options, mayPay }, pass, vitest }: VitestSession,
  modules: readonly TestModule[],
): string[] {
  // A rerun in watch mode has only some of the files, and a filter may be meant for the others.
  const { matched } = pass
  const problems = (['prompts', 'cases'] as const).flatMap((option) =>
    (options[option] ?? [])
      .filter((value) => matched && !pass.isRerun && !matched.has(`${option}:${value}`))
      .map((value) => `${variableOf(option)}: "${value}" matches none of the ${option} of any eval.`),
  )
  const isEmpty = mayPay && matched && !pass.isRerun && modules.every((module) => module.state() === 'skipped')
  if (isEmpty && pass.plans.length === 0 && problems.length === 0 && options.prompts && options.cases)
    problems.push(`No eval has both a prompt of ${variableOf('prompts')} and a case of ${variableOf('cases')}.`)
  const pattern = vitest.getGlobalTestNamePattern()
  const hasRun =
    modules.some((module) => (!isEvals(module.project) ? module.state() !== 'skipped' : module.state() === 'failed')) ||
    pass.run ||
    pass.estimates.length > 0
  if (pattern && mayPay && !hasRun) {
    problems.push(
      `-t ${String(pattern)} matches nothing. It selects by eval, case, prompt, model or gate, not by criterion.`,
    )
  }
  return problems
}

function unmergedEvals(session: VitestSession): string[] {
  if (session.job.kind !== 'merge' || !session.pass.run) return []
  const names = new Set(session.stored()?.runs.flatMap((run) => [...run.evals.keys()]))
  return [...names]
    .filter((name) => !session.pass.run?.hasBegun(name))
    .map((name) => `The shards ran the eval "${name}", but the merge did not.`)
}

/** A run refuses the second as it begins, and a dry run begins none. */
function twinsInDryRun({ settings, pass }: VitestSession): string[] {
  if (!settings.options.dryRun) return []
  return [...groupBy(pass.plans, ({ name }) => name)]
    .filter(([, plans]) => plans.length > 1)
    .map(
      ([name, plans]) =>
        `Evals share the name "${name}", in ${sortedUnique(plans.map(({ file }) => file)).join(' and ')}. Rename one.`,
    )
}
