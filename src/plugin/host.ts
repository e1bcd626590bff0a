import { join } from 'node:path'
import type { MessagePort } from 'node:worker_threads'
import { abRequestOf } from '../ab/stored-request.js'
import { Cache } from '../broker/cache.js'
import type { Call, CallResult } from '../broker/call.js'
import { estimate, type PlannedCall } from '../broker/estimate.js'
import { tariffOf } from '../broker/pricing.js'
import { unpricedUnderCap } from '../broker/route.js'
import { messageOf } from '../errors.js'
import { ProviderError } from '../providers/failure.js'
import type { ModelSpec } from '../providers/model.js'
import type { BrokerProvider } from '../providers/provider.js'
import { cacheDir } from '../store/folders.js'
import { labelsFile, readLabels } from '../store/labels.js'
import type { EvalPlan } from '../store/plan.js'
import type { BaselineChoice, JournalRecord, Label } from '../store/records.js'
import { chooseBaseline, updateBaseline } from './baseline-steps.js'
import { Channel } from './channel.js'
import { mismatches } from './job.js'
import type { HostApi, Preparation, Settings, WorkerApi } from './protocol.js'
import type { Session } from './session.js'

/** Serves one worker thread from the main process. */
export class Host implements HostApi {
  private readonly channel: Channel<WorkerApi>
  private readonly models = new Map<number, ModelSpec>()
  private readonly prepared = new Map<string, { plan: EvalPlan; baseline: BaselineChoice | null; labels: Label[] }>()

  constructor(
    private readonly session: Session,
    port: MessagePort,
    private readonly onBusy: () => void,
  ) {
    this.channel = new Channel(port, this)
  }

  settings(): Settings {
    return { ...this.session.settings, ab: abRequestOf(this.session.job, this.session.stored()?.runs) }
  }

  depends(file: string, paths: string[]): void {
    this.session.dependencies.add(file, paths)
  }

  matched(values: string[]): void {
    const { round } = this.session
    round.matched = new Set([...(round.matched ?? []), ...values])
  }

  hint(message: string): void {
    this.session.round.hints.add(message)
  }

  unpaid(name: string): void {
    const { round } = this.session
    ;(round.unpaid ??= new Set()).add(name)
  }

  scrub(text: string): string {
    return this.session.secrets.scrub(text)
  }

  defineModel(model: number, spec: ModelSpec): void {
    this.models.set(model, spec)
    if (spec.connection) this.session.secrets.addConnection(spec.connection)
  }

  async prepare(plan: EvalPlan, models: number[]): Promise<Preparation> {
    const { settings, job, isUpdating } = this.session
    const faults: string[] = []
    let baseline: BaselineChoice | null = null
    let labels: Label[] = []
    this.depends(join(settings.root, plan.file), [join(settings.root, labelsFile(plan))])
    try {
      const changes = mismatches(job.kind, this.session.stored()?.runs ?? [], plan)
      if (!changes && (job.kind === 'grade' || job.kind === 'reopen')) return { faults, skip: true, hasBaseline: false }
      if (!changes && job.kind === 'merge') faults.push(`No shard ran the eval "${plan.name}".`)
      faults.push(...(changes ?? []))
      labels = await readLabels(settings.root, plan)
      if (!plan.ab) baseline = await chooseBaseline(settings, plan, isUpdating)
    } catch (error) {
      faults.push(messageOf(error))
    }
    for (const spec of models.map((model) => this.specOf(model))) {
      if (settings.options.maxCost !== undefined && spec.kind === 'real' && !(await tariffOf(spec)))
        faults.push(unpricedUnderCap(spec))
    }
    if (faults.length === 0) this.session.round.plans.push(plan)
    this.prepared.set(plan.name, { plan, baseline, labels })
    return { faults, skip: false, hasBaseline: baseline !== null }
  }

  async estimate(name: string, model: number, calls: PlannedCall[]): Promise<void> {
    const { root, options } = this.session.settings
    const cache = options.force ? undefined : new Cache(cacheDir(root), (message) => this.hint(message))
    this.session.round.estimates.push(await estimate(name, this.specOf(model), calls, cache))
  }

  begin(name: string, narrowing: Pick<EvalPlan, 'filter' | 'selected' | 'pairs'>): void {
    const prepared = this.prepared.get(name)
    if (!prepared) throw new Error(`The eval "${name}" was not prepared.`)
    const run = this.session.openRun()
    run.begin({ ...prepared.plan, ...narrowing })
    run.record({ type: 'baseline', eval: name, choice: prepared.baseline })
    // An empty list also replaces the labels that a resumed run had.
    if (prepared.labels.length > 0 || run.data.evals.get(name)?.labels.length)
      run.record({ type: 'labels', eval: name, labels: prepared.labels })
  }

  async call(model: number, call: Call, local?: number): Promise<CallResult> {
    this.onBusy()
    const provider = local === undefined ? undefined : this.providerInWorker(local)
    return (
      (await this.session.round.run?.broker.call({ call, spec: this.specOf(model), provider })) ?? { state: 'not-run' }
    )
  }

  discard(key: string): void {
    this.session.round.run?.broker.discard(key)
  }

  record(record: JournalRecord): void {
    this.session.round.run?.record(record)
  }

  conclude(name: string): ReturnType<HostApi['conclude']> {
    const { run } = this.session.round
    const data = run?.data.evals.get(name)
    if (!run || !data) throw new Error(`The eval "${name}" has not begun.`)
    const written =
      this.session.isUpdating && !data.plan.ab ? updateBaseline(run, this.session.settings, data) : undefined
    if (written) this.hint(written)
    return { summary: run.analyze(data), data: data.plan.gates.length > 0 ? data : undefined }
  }

  sync(): void {}

  private providerInWorker(local: number): BrokerProvider {
    return async (_request, attempt) => {
      attempt.onAbort(() => this.channel.tell('abort', local))
      const result = await this.channel.ask('attempt', local)
      if (result.headers) attempt.onHeaders(result.headers)
      if ('failure' in result) throw new ProviderError(result.failure)
      return result.completion
    }
  }

  private specOf(model: number): ModelSpec {
    const spec = this.models.get(model)
    if (!spec) throw new Error(`Model ${model} was not defined.`)
    return spec
  }
}
