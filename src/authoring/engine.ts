import { groupBy } from '../analysis/collections.js'
import { judgeRound, type SeatedPair, seatPairs } from '../judges/pair-judging.js'
import type { HostApi } from '../plugin/protocol.js'
import type { EvalPlan } from '../store/plan.js'
import type { DeclaredCriterion } from './declarations.js'
import type { LoadedEval, Unit } from './load-eval.js'
import { type FinishedTrial, runTrial } from './run-trial.js'
import { sampleKey } from './samples.js'

export type Conclusion = ReturnType<HostApi['conclude']>

/** Lets a bounded number of trials be open, so that a huge eval holds only a few replies at a time. */
class Window {
  private open = 0
  private wake: (() => void) | undefined

  constructor(private readonly size: number) {}

  async room(): Promise<void> {
    while (this.open >= this.size) await new Promise<void>((resolve) => (this.wake = resolve))
  }

  async hold<T>(work: Promise<T>, trials = 1): Promise<T> {
    this.open += trials
    try {
      return await work
    } finally {
      this.open -= trials
      this.wake?.()
    }
  }
}

/**
 * Runs one eval's trials. Tests only wait for what it finds, so neither their order nor Vitest's limits on concurrency
 * and time have any say in how requests are sent.
 */
export class Engine {
  /** The first thing that the user's code threw, for its stack. */
  firstError: unknown
  private readonly results = new Map<Unit, { trials: FinishedTrial[]; left: number; notify?: () => void }>()
  private readonly skipped: Set<string>[]
  private conclusion: Promise<Conclusion> | undefined

  constructor(readonly loaded: LoadedEval) {
    this.skipped = loaded.plan.criteria.map(({ skippedCases }) => new Set(skippedCases))
  }

  /** Starts the trials unless they have started. `narrowing` says how `-t` left only these units. */
  start(units: Unit[], narrowing: Pick<EvalPlan, 'filter' | 'selected'>): Promise<Conclusion> {
    if (!this.conclusion) {
      for (const unit of units) this.results.set(unit, { trials: [], left: unit.trials })
      this.conclusion = this.run(units, narrowing)
      // Whichever tests wait for it report a failure.
      this.conclusion.catch(() => this.results.forEach((result) => Object.assign(result, { left: 0 }).notify?.()))
    }
    return this.conclusion
  }

  /** The unit's finished trials, once. */
  async take(unit: Unit): Promise<FinishedTrial[]> {
    const result = this.results.get(unit)
    if (result && result.left > 0) await new Promise<void>((resolve) => (result.notify = resolve))
    this.results.delete(unit)
    return result?.trials.sort((a, b) => a.record.trial - b.record.trial) ?? []
  }

  /** What a run would ask, with no request. */
  async estimate(units: Unit[]): Promise<void> {
    const { link, plan, context } = this.loaded
    for (const message of context.warnings) link.host.tell('hint', message)
    const foreseen = units.filter(({ run }) => !run)
    for (const [model, own] of groupBy(foreseen, (unit) => unit.model)) {
      const calls = own.flatMap(({ prompt, testCase, rendering, trials }) => {
        const characters = rendering.request.messages.reduce((sum, { content }) => sum + content.length, 0)
        return Array.from({ length: trials }, (_, trial) => {
          const id = { eval: plan.name, prompt, model: model.spec.name, case: testCase.id, trial }
          return { key: sampleKey(model, rendering.hash, [trial, rendering.occurrence, 0], id), characters }
        })
      })
      await link.host.ask('estimate', plan.name, model.number, calls)
    }
  }

  private async run(units: Unit[], narrowing: Pick<EvalPlan, 'filter' | 'selected'>): Promise<Conclusion> {
    const { link, plan, context } = this.loaded
    const seated = await seatPairs(this.loaded)
    const on = new Set(seated.map(({ judge }) => judge))
    const pairs = plan.pairs.map((pair) => (on.has(pair.judge) ? pair : { ...pair, off: true }))
    await link.host.ask('begin', plan.name, { ...narrowing, pairs })
    for (const message of context.warnings) link.host.tell('record', { type: 'warning', eval: plan.name, message })
    const rendered = new Set<object>()
    const journalRendering = ({ prompt, testCase, rendering }: Unit): void => {
      if (rendered.has(rendering)) return
      rendered.add(rendering)
      link.host.tell('record', {
        type: 'rendered',
        eval: plan.name,
        prompt,
        case: testCase.id,
        messages: rendering.request.messages,
      })
    }
    // Each model has its own window, so that a slow one does not hold back the others.
    await Promise.all(
      [...groupBy(units, (unit) => unit.model).values()].map((own) => this.runModel(own, seated, journalRendering)),
    )
    return link.host.ask('conclude', plan.name)
  }

  private async runModel(units: Unit[], pairs: SeatedPair[], journalRendering: (unit: Unit) => void): Promise<void> {
    const { settings, declared } = this.loaded
    // Twice the concurrency, so that requests are waiting while replies are graded.
    const window = new Window(Math.max(2 * settings.options.concurrency, 32))
    const rounds = new Set<Promise<unknown>>()
    for (const [testCase, prompts] of groupBy(units, (unit) => unit.testCase)) {
      const criteria = declared.criteria.filter((_, index) => !this.skipped[index]?.has(testCase.id))
      prompts.forEach(journalRendering)
      for (let trial = 0; trial < (prompts[0]?.trials ?? 0); trial++) {
        await window.room()
        // Replies that are to be compared keep their room until the last pair is judged.
        const round: Promise<unknown> =
          pairs.length > 0
            ? window.hold(this.runCompared(prompts, trial, criteria, pairs), prompts.length)
            : Promise.all(prompts.map((unit) => window.hold(this.runOne(unit, trial, criteria))))
        rounds.add(round)
        round.then(
          () => rounds.delete(round),
          () => {},
        )
      }
    }
    await Promise.all(rounds)
  }

  private async runCompared(
    units: Unit[],
    trial: number,
    criteria: DeclaredCriterion[],
    pairs: SeatedPair[],
  ): Promise<void> {
    const entries = units.map(async (unit) => ({ unit, reply: (await this.runOne(unit, trial, criteria))?.reply }))
    await judgeRound(this.loaded, pairs, trial, await Promise.all(entries))
  }

  private async runOne(unit: Unit, trial: number, criteria: DeclaredCriterion[]): Promise<FinishedTrial | undefined> {
    const finished = await runTrial(this.loaded, unit, trial, criteria)
    const result = this.results.get(unit)
    if (finished) {
      this.loaded.link.host.tell('record', finished.record)
      this.firstError ??= finished.error
      result?.trials.push(this.loaded.settings.isUi ? finished : { record: finished.record })
    }
    if (result && --result.left === 0) result.notify?.()
    return finished
  }
}
