import type { LoadedEval } from '../authoring/load-eval.js'
import type { BoundModel } from '../authoring/models.js'
import { NotRun } from '../authoring/trial-calls.js'
import { leaveUnpaid } from '../authoring/unpaid.js'
import { UserError } from '../errors.js'
import type { AnyModel, Connection, ModelSpec } from '../providers/model.js'
import { withoutCredentials } from '../providers/openai.js'

const NAME_THE_PROJECT =
  'Trials that call a real model were left out, since they cost money. Run them with `vitest run --project evals`.'

/** Where a request of the user's own client goes. */
export interface Destination {
  id: string
  connection: Connection
  maxTokens: number | undefined
}

/** The models that one eval's code reaches, which are known only as it runs. */
export class InnerModels {
  private readonly asked = new Map<AnyModel, Promise<BoundModel>>()
  private readonly fetched = new Map<string, Promise<BoundModel>>()
  private readonly warnings = new Set<string>()

  constructor(private readonly loaded: LoadedEval) {}

  warn(message: string): void {
    if (this.warnings.has(message)) return
    this.warnings.add(message)
    this.loaded.link.host.tell('record', { type: 'warning', eval: this.loaded.plan.name, message })
  }

  async forAsk(given: AnyModel | undefined, own: BoundModel): Promise<BoundModel> {
    if (given === undefined || given === own.spec.id || given === own.spec.name) {
      if (!own.isStandIn) return own
      throw new UserError('ask() has no model. Give the eval `models`, or ask() the option `model`.')
    }
    const binding = this.asked.get(given) ?? this.bind(given)
    this.asked.set(given, binding)
    const model = await binding
    if (model.spec.kind === 'real') this.checkMayPay()
    if (model.spec.kind === 'simulated' && own.spec.kind !== 'simulated')
      this.warn(`The results on ${own.spec.name} are partly simulated: ask() used ${model.spec.name}.`)
    return model
  }

  async forFetch(destination: Destination, own: BoundModel): Promise<BoundModel> {
    this.checkMayPay()
    const key = JSON.stringify([own.number, destination])
    const binding = this.fetched.get(key) ?? this.describe(destination, own)
    this.fetched.set(key, binding)
    return binding
  }

  /** A request that names no model goes round the broker, so it is refused wherever the broker might refuse it. */
  admitOther(method: string, url: string): void {
    this.checkMayPay()
    const { offline, maxCost } = this.loaded.settings.options
    const what = `${method} ${new URL(url).origin}`
    if (offline) throw new UserError(`${what} is not a model call, so it is not cached, and OFFLINE forbids it.`)
    if (method === 'GET' || method === 'HEAD') return
    if (maxCost !== undefined)
      throw new UserError(`MAX_COST cannot hold ${what}, which names no model. If it is free, use the global fetch.`)
    this.warn(`${what} named no model in a JSON body, so it was sent without cache, limits or cost.`)
  }

  private checkMayPay(): void {
    if (this.loaded.settings.mayPay) return
    leaveUnpaid(this.loaded, NAME_THE_PROJECT)
    throw new NotRun()
  }

  private async bind(given: AnyModel): Promise<BoundModel> {
    const { resolver, context, models } = this.loaded
    const listed = models.find(({ spec }) => spec.name === given)
    if (listed) return listed
    const before = context.faults.length
    const model = await resolver.bind(given)
    if (context.faults.length > before) throw new UserError(context.faults.splice(before).join('\n'))
    return model
  }

  /** The price and limits are those that the eval or the registry gives a model with this id. */
  private async describe({ id, connection, maxTokens }: Destination, own: BoundModel): Promise<BoundModel> {
    const { resolver, models } = this.loaded
    const listed = [own, ...models].find(({ spec }) => spec.id === id)?.spec
    const entry = listed ? undefined : await resolver.entryFor(id, connection.baseURL)
    const { requestsPerMinute, tokensPerMinute, timeoutMs } = listed?.limits ?? entry ?? {}
    const spec: ModelSpec = {
      name: listed?.name ?? id,
      id,
      endpoint: withoutCredentials(connection.baseURL),
      settings: { maxTokens },
      kind: 'real',
      cacheable: true,
      price: (listed ?? entry)?.price,
      limits: { requestsPerMinute, tokensPerMinute, timeoutMs },
      connection,
    }
    return resolver.bind({ name: spec.name, load: () => ({ spec }) })
  }
}
