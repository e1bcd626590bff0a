import type { LoadedEval } from '../authoring/load-eval.js'
import { type BoundModel, nameOf } from '../authoring/models.js'
import { leaveUnpaid } from '../authoring/unpaid.js'
import { UserError } from '../errors.js'
import type { AnyModel } from '../providers/model.js'
import type { PlannedCase } from '../store/plan.js'
import { NO_JUDGE_MODEL } from './check-models.js'
import type { Judge } from './judge.js'
import type { Brief } from './request.js'

const NAME_THE_PROJECT =
  'Judges on real models were left out, since they cost money. Run them with `vitest run --project evals`.'

const panels = new WeakMap<LoadedEval, Panel>()

export function panelOf(loaded: LoadedEval): Panel {
  const panel = panels.get(loaded) ?? new Panel(loaded)
  panels.set(loaded, panel)
  return panel
}

/** What the judges of one eval share: their models, and what they may know of its cases. */
class Panel {
  private readonly models = new Map<AnyModel, Promise<BoundModel | undefined>>()
  private readonly cases: Map<string, PlannedCase>
  private readonly noted = new Set<string>()

  constructor(private readonly loaded: LoadedEval) {
    this.cases = new Map(loaded.plan.cases.map((testCase) => [testCase.id, testCase]))
  }

  /** `undefined` when the judge is off. */
  async modelOf(judge: Judge): Promise<BoundModel | undefined> {
    const { options, overrides } = this.loaded.settings
    if (options.noJudge) return undefined
    const isOwn = typeof judge.model === 'object' && nameOf(judge.model) === overrides.judgeModel
    const chosen = isOwn ? judge.model : (overrides.judgeModel ?? judge.model ?? options.judgeModel)
    if (chosen === undefined) throw new UserError(NO_JUDGE_MODEL)
    const model = this.models.get(chosen) ?? this.bind(chosen)
    this.models.set(chosen, model)
    return model
  }

  briefOf(caseId: string): Brief {
    const { input, history, expected } = this.cases.get(caseId) ?? {}
    return { input, history, expected }
  }

  /** Journals what a criterion's judge looks for, so that a reviewer can be asked the same. */
  noteRubric(criterion: string, { criteria, seesReference }: Judge): void {
    const key = `${criterion}\0${criteria}`
    if (this.noted.has(key)) return
    this.noted.add(key)
    const { link, plan } = this.loaded
    link.host.tell('record', { type: 'rubric', eval: plan.name, criterion, criteria, seesReference })
  }

  private async bind(chosen: AnyModel): Promise<BoundModel | undefined> {
    const { resolver, context, settings } = this.loaded
    const model = await resolver.bind(chosen)
    if (context.faults.length > 0) throw new UserError(context.faults.join('\n'))
    if (model.spec.kind === 'recorded') throw new UserError('A judge cannot be a `replay`. Use `fake` to simulate one.')
    if (model.spec.kind !== 'real' || settings.mayPay) return model
    leaveUnpaid(this.loaded, NAME_THE_PROJECT)
    return undefined
  }
}
