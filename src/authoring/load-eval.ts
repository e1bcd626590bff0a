import { dirname, relative } from 'node:path'
import type { Application } from '../application/application.js'
import type { Run } from '../application/run.js'
import { hasHandlers } from '../application/tools.js'
import { loadExtras, loadVariants, underRun, type Variant } from '../application/variants.js'
import { hash } from '../hash.js'
import { type Case, loadCases } from '../inputs/cases.js'
import type { InputContext } from '../inputs/context.js'
import { MAX_PLANNED_TRIALS } from '../inputs/limits.js'
import { checkParity } from '../inputs/parity.js'
import { criteriaWithoutJudgeModel, NO_JUDGE_MODEL } from '../judges/check-models.js'
import type { Settings } from '../plugin/protocol.js'
import { seededOrder } from '../seeded.js'
import type { EvalPlan } from '../store/plan.js'
import { checkEval, refuseTwins } from './check-eval.js'
import type { EvalConfig } from './config.js'
import type { Declarations } from './declarations.js'
import { applyFilters } from './filters.js'
import type { Link } from './link.js'
import { makePlan } from './make-plan.js'
import { type BoundModel, ModelResolver } from './models.js'
import { caseKeys, renderAll, type Rendering } from './samples.js'

/** One prompt on one model and one case: a Vitest test, holding that case's trials. */
export interface Unit {
  prompt: string
  model: BoundModel
  testCase: Case
  rendering: Rendering
  trials: number
  /** The user's function, in place of the single request. */
  run: Run | undefined
  /** Stands for the case in the cache keys of that function's calls. */
  caseKey: string | undefined
}

export interface LoadedEval {
  link: Link
  settings: Settings
  config: EvalConfig
  declared: Declarations
  plan: EvalPlan
  /** Case by case in seeded order, so that drift or an early stop hits all prompts alike. */
  units: Unit[]
  models: BoundModel[]
  resolver: ModelResolver
  context: InputContext
  hasBaseline: boolean
  /** Only if the user's code makes some of the replies. */
  application?: Application
  /** A bare `vitest` left out the judges or the calls of `run` that reach a real model. */
  isUnpaid?: boolean
}

export type Loading =
  | { state: 'ready'; loaded: LoadedEval }
  | { state: 'faulty'; faults: string[] }
  | { state: 'skipped'; why: string }

/** Loads, renders and checks everything, before the eval's first request. */
export async function loadEval(
  link: Link,
  path: string,
  name: string,
  config: EvalConfig,
  declared: Declarations,
): Promise<Loading> {
  const settings = await link.host.ask('settings')
  const { root, shard, ab: request } = settings
  if ((request?.eval ?? name) !== name) return { state: 'skipped', why: 'another eval is being explained' }
  // They speak of the eval's own prompts, which an explanation replaces.
  if (request) Object.assign(declared, { gates: [], pairwise: [] })
  const file = relative(root, path).replaceAll('\\', '/')
  const context: InputContext = { root, dir: dirname(path), file, faults: [], warnings: [], read: new Set() }
  const resolver = new ModelResolver(link, settings, context)
  const faulty = (): Loading => ({ state: 'faulty', faults: context.faults })

  const ownPrompts = await loadVariants(config, context)
  const allCases = await loadCases(config.cases, context)
  if (config.rubric !== undefined) {
    const { rubricCriteria } = await import('../ab/rubric-criteria.js')
    declared.criteria.push(...(await rubricCriteria(config.rubric, allCases, context)))
  }
  checkEval(config, declared, context)
  const isAllCode = config.run !== undefined || (ownPrompts.length > 0 && ownPrompts.every(({ run }) => run))
  const models = Array.isArray(config.models ?? []) ? await resolver.choose(config.models, isAllCode) : []
  link.host.tell('depends', path, [...context.read])
  refuseTwins(
    'models',
    models.map(({ spec }) => spec),
    context,
  )
  if (config.parity) checkParity(ownPrompts, config.parity, context)
  if (request?.explain && ownPrompts.some(({ name, run }) => run && [request.a, request.b].includes(name)))
    context.faults.push(`${file}: only templates can be explained edit by edit, and these are functions.`)
  const { prompts: compared, ab } = request
    ? (await import('../ab/ablate.js')).ablate({ ...request, eval: name }, ownPrompts, allCases, context)
    : { prompts: ownPrompts }
  const allPrompts = underRun(compared, config, context)
  const extras = loadExtras(config, allPrompts, context)

  const filtered = applyFilters(settings.options, allPrompts, allCases)
  const hasCode = hasHandlers(config) || allPrompts.some(({ run }) => run)
  const runsCode = hasCode || models.some(({ spec }) => !spec.cacheable)
  const whole = makePlan({ ...filtered, name, config, declared, models, runsCode }, settings, context)
  if (ab) whole.ab = ab
  const planned = allPrompts.length * allCases.length * whole.models.reduce((sum, { trials }) => sum + trials, 0)
  if (planned > MAX_PLANNED_TRIALS) {
    context.faults.push(
      `${file}: the eval plans ${planned} trials, and the limit is ${MAX_PLANNED_TRIALS}. Use fewer cases or trials.`,
    )
    return faulty()
  }
  const renderings = renderAll(allPrompts, allCases, extras, context)
  if (context.faults.length > 0) return faulty()

  link.host.tell('matched', filtered.matched)
  if (filtered.prompts.length === 0 || filtered.cases.length === 0)
    return { state: 'skipped', why: `${filtered.filter} leaves nothing of it` }
  if (!settings.mayPay && !settings.options.dryRun && models.some(({ spec }) => spec.kind === 'real')) {
    link.host.tell('hint', NAME_THE_PROJECT)
    return { state: 'skipped', why: 'it runs on a real model' }
  }
  // After the skip, since the judge's model may be set only where the evals are paid for.
  for (const criterion of criteriaWithoutJudgeModel(declared, settings))
    context.faults.push(`${file}, criterion "${criterion}": ${NO_JUDGE_MODEL}`)
  if (context.faults.length > 0) return faulty()

  const cases = seededOrder(filtered.cases, whole.seed, ({ id }) => id).filter(
    (_, index) => !shard || index % shard.count === shard.index - 1,
  )
  const ids = new Set(cases.map(({ id }) => id))
  const plan = shard
    ? { ...whole, cases: whole.cases.filter(({ id }) => ids.has(id)), shard: { ...shard, whole: hash(whole) } }
    : whole
  const { faults, skip, hasBaseline } = await link.host.ask(
    'prepare',
    plan,
    models.filter(({ isStandIn }) => !isStandIn).map(({ number }) => number),
  )
  if (faults.length > 0) return { state: 'faulty', faults }
  if (skip) return { state: 'skipped', why: 'the stored run does not hold it' }

  const keys = hasCode ? caseKeys(allCases) : undefined
  const units = cases.flatMap((testCase) =>
    models.flatMap((model, index) =>
      filtered.prompts.flatMap((prompt: Variant): Unit | [] => {
        const rendering = renderings.get(prompt)?.get(testCase)
        return rendering
          ? {
              prompt: prompt.name,
              model,
              testCase,
              rendering,
              trials: plan.models[index]?.trials ?? 0,
              run: prompt.run,
              caseKey: keys?.get(testCase),
            }
          : []
      }),
    ),
  )
  if (settings.options.dryRun && units.some(({ run }) => run))
    link.host.tell('hint', `The requests and cost of "${name}" are unknown: a dry run does not run its code.`)
  const loaded: LoadedEval = { link, settings, config, declared, plan, units, models, resolver, context, hasBaseline }
  if (hasCode) loaded.application = new (await import('../application/application.js')).Application(loaded)
  return { state: 'ready', loaded }
}

export const NAME_THE_PROJECT =
  'Evals on real models were skipped, since they cost money. Run them with `vitest run --project evals`.'
