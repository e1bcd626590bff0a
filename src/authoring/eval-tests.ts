import { afterAll, type RunnerTestSuite, test, type TestContext, TestRunner } from 'vitest'
import type { EvalSummary } from '../analysis/summary.js'
import { UserError } from '../errors.js'
import { plain } from '../plain-text.js'
import { type Conclusion, Engine } from './engine.js'
import { failureAt, leaveUndecided } from './failures.js'
import type { LoadedEval, Unit } from './load-eval.js'
import { reportUnit } from './unit-test.js'

/** The broker times each request, and each block has its own limit. */
const UNTIMED = { timeout: 0, retry: 0, repeats: 0, concurrent: false }

const registered = new WeakMap<object, EvalTests>()

/** The Vitest tests of one eval: its cases, then its errors, its baseline and its gates. */
export class EvalTests {
  private readonly engine: Engine
  private started: Promise<Conclusion | undefined> | undefined

  constructor(
    private readonly loaded: LoadedEval,
    private readonly suite: RunnerTestSuite,
    private readonly site: Error,
  ) {
    this.engine = new Engine(loaded)
    registered.set(suite, this)
  }

  register(): void {
    const { loaded, engine, site } = this
    const { plan, units, settings, declared } = loaded
    if (settings.options.dryRun) {
      // The cases stay listed, so that `-t` narrows the estimate as it would the run.
      for (const unit of units) this.add(nameOf(unit), (context) => this.start().then(() => context.skip('dry run')))
      return this.add('is valid', () => this.start())
    }
    for (const unit of units) {
      this.add(nameOf(unit), async (context) => {
        this.start().catch(() => {})
        await reportUnit(loaded, unit, await engine.take(unit), context, site)
      })
    }
    this.addLast('has no errors', ({ summary }) => this.checkErrors(summary))
    if (loaded.hasBaseline)
      this.addLast('holds its baseline', ({ summary }, context) => this.checkBaseline(summary, context))
    for (const { name, model } of plan.gates) {
      const gate = declared.gates.find((candidate) => candidate.name === name)
      this.addLast(
        `${name} · ${model}`,
        async ({ data }, context) => {
          // Only gates need the statistics in this thread.
          const { runGate } = await import('./gate-test.js')
          if (gate && data) await runGate(loaded, gate, model, data, context)
        },
        false,
      )
    }
    afterAll(async () => {
      await this.started?.catch(() => {})
      await loaded.link.host.ask('sync')
    }, 0)
  }

  private add(name: string, body: (context: TestContext) => Promise<unknown>, isPlumbing = true): void {
    test(plain(name), { ...UNTIMED, meta: isPlumbing ? { promptbench: { isJournaled: false } } : {} }, body)
  }

  private addLast(
    name: string,
    check: (conclusion: Conclusion, context: TestContext) => unknown,
    isPlumbing = true,
  ): void {
    const body = async (context: TestContext): Promise<void> => {
      const conclusion = await this.start()
      context.task.meta.promptbench = { isJournaled: true }
      if (!conclusion) context.skip('no case was selected')
      else await check(conclusion, context)
    }
    this.add(name, body, isPlumbing)
  }

  /** Also starts the evals beside this one, so that a file of small evals still keeps the broker full. */
  private start(): Promise<Conclusion | undefined> {
    if (this.started) return this.started
    this.started = this.begin()
    for (const sibling of (this.suite.suite ?? this.suite.file).tasks) {
      // An eval with a `beforeAll` of its own must wait for it.
      const isFree =
        sibling.type === 'suite' && sibling.mode === 'run' && TestRunner.getSuiteHooks(sibling).beforeAll.length === 0
      if (isFree)
        registered
          .get(sibling)
          ?.start()
          .catch(() => {})
    }
    return this.started
  }

  private async begin(): Promise<Conclusion | undefined> {
    const { units, plan, settings } = this.loaded
    const tests = this.suite.tasks.filter((task) => task.meta.promptbench).slice(0, units.length)
    const picked = units.filter((_, index) => tests[index]?.mode === 'run')
    // A pattern that picks only a gate asks for its answer, which takes every case. One that merely meets a word of
    // "holds its baseline" must not buy a whole eval.
    const gates = this.suite.tasks.slice(this.suite.tasks.length - plan.gates.length)
    if (picked.length === 0 && units.length > 0 && !gates.some(({ mode }) => mode === 'run')) return undefined

    const chosen = picked.length === 0 ? units : picked
    if (settings.options.dryRun) return this.engine.estimate(chosen).then(() => undefined)
    if (chosen.length === units.length) return this.engine.start(units, { filter: plan.filter })
    return this.engine.start(chosen, {
      filter: [plan.filter, `-t left ${chosen.length} of ${units.length} tests`].filter(Boolean).join(', '),
      selected: chosen.map(({ prompt, model, testCase }) => [prompt, model.spec.name, testCase.id]),
    })
  }

  private checkErrors({ cells }: EvalSummary): void {
    const failing = cells.filter((cell) => cell.tooManyErrors)
    if (failing.length === 0) return
    const count = failing.reduce((sum, { trials }) => sum + trials.errors, 0)
    const messages = new Set(
      failing.flatMap(({ errors }) =>
        errors.map(({ criterion, message }) => (criterion ? `"${criterion}": ${message}` : message)),
      ),
    )
    const listed = [...messages].slice(0, 5).join('\n')
    const { firstError } = this.engine
    const site = firstError instanceof Error && !(firstError instanceof UserError) ? firstError : this.site
    throw Object.assign(failureAt(site, `${count} trials erred, and have no score.\n${listed}`), { name: 'Error' })
  }

  private checkBaseline({ regressions }: EvalSummary, context: TestContext): void {
    const describe = (status: string): string[] =>
      regressions
        .filter((one) => one.status === status)
        .map(({ prompt, model, reason }) => `${prompt} on ${model}: ${reason}`)
    const failed = describe('failed')
    if (failed.length > 0) throw failureAt(this.site, failed.join('\n'))
    const [undecided] = describe('undecided')
    if (undecided !== undefined) leaveUndecided(this.loaded, context, undecided, this.site)
  }
}

function nameOf({ testCase, prompt, model }: Unit): string {
  return `${testCase.id} · ${prompt} · ${model.spec.name}`
}
