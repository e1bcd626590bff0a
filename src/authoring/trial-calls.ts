import { UserError } from '../errors.js'
import { hash } from '../hash.js'
import type { Case } from '../inputs/cases.js'
import type { ModelRequest, Usage } from '../providers/provider.js'
import type { Answer, ReplyFacts, TrialId } from '../store/records.js'
import type { Link, LocalAttempt } from './link.js'
import type { BoundModel } from './models.js'
import { type Rendering, type SampleIndex, sampleKey, sampleNumber } from './samples.js'

/** The run stopped before this call was made. The trial has no result, and is left for a resume. */
export class NotRun extends Error {
  override message = 'The run has stopped.'
}

/** A block needs a judge, and judges are off. Its criterion is left out of the score. */
export class JudgesOff extends Error {}

/** The model calls of one trial. */
export class TrialCalls {
  private readonly made: { answer: Answer; isNew: boolean }[] = []
  private readonly repeats = new Map<string, number>()
  private firstRequestHash: string | undefined

  constructor(
    private readonly link: Link,
    readonly id: TrialId,
    private readonly testCase: Case,
    private readonly rendering: Rendering,
    private readonly seed: number,
  ) {}

  /** A call that makes the reply. The same request made again in this trial is another sample. */
  async askCandidate(model: BoundModel, request: ModelRequest): Promise<Answer> {
    const isRendered = request === this.rendering.request
    const requestHash = isRendered ? this.rendering.hash : hash(request)
    this.firstRequestHash ??= requestHash
    const repeat = this.repeats.get(model.identity + requestHash) ?? 0
    this.repeats.set(model.identity + requestHash, repeat + 1)
    const index: SampleIndex = [this.id.trial, this.rendering.occurrence, repeat]
    const { answer, isNew } = await this.ask('candidate', model, request, requestHash, index)
    this.made.push({ answer, isNew })
    return answer
  }

  /** Equal requests share a verdict, whichever trial they come from. `attempt` asks for another. */
  async askJudge(
    model: BoundModel,
    request: ModelRequest,
    attempt: number,
  ): Promise<{ answer: Answer; discard(): void }> {
    const { answer, key } = await this.ask('judge', model, request, hash(request), [0, 0, attempt])
    return { answer, discard: () => this.link.host.tell('discard', key) }
  }

  /** The candidate calls, added up. One unknown part makes its sum unknown. */
  measures(): Pick<ReplyFacts, 'usage' | 'latencyMs' | 'costUsd' | 'cached' | 'requestHash'> {
    const answers = this.made.map(({ answer }) => answer)
    const sum = (values: (number | null)[]): number | null =>
      values.length === 0
        ? null
        : values.reduce((total, value) => (total === null || value === null ? null : total + value))
    return {
      requestHash: this.firstRequestHash ?? this.rendering.hash,
      usage: addUsage(answers.map((answer) => answer.usage)),
      latencyMs: sum(answers.map((answer) => answer.latencyMs)),
      costUsd: sum(answers.map((answer) => answer.costUsd)),
      cached: this.made.length > 0 && this.made.every(({ isNew }) => !isNew),
    }
  }

  private async ask(
    role: 'candidate' | 'judge',
    model: BoundModel,
    request: ModelRequest,
    requestHash: string,
    index: SampleIndex,
  ): Promise<{ answer: Answer; key: string; isNew: boolean }> {
    const { id, testCase, seed } = this
    const key = sampleKey(model, requestHash, index, id)
    const sample = sampleNumber(index)
    const scene = role === 'candidate' ? { prompt: id.prompt, testCase, trial: id.trial } : undefined
    const { provider } = model
    const local: LocalAttempt | undefined =
      provider && ((attempt) => provider(request, { ...attempt, sample, seed, scene }))
    const call = { key, trial: id, role, request, isRendered: request === this.rendering.request, sample }
    const result = await this.link.call(model.number, call, local)
    if (result.state === 'not-run') throw new NotRun()
    if (result.state === 'error') throw new UserError(result.reason)
    return { answer: result.answer, key, isNew: result.source === 'sent' || result.source === 'recording' }
  }
}

function addUsage(usages: (Usage | null)[]): Usage | null {
  const [first = null, ...rest] = usages
  if (!first || rest.includes(null)) return null
  const total = { ...first }
  for (const usage of rest) for (const key of Object.keys(total) as (keyof Usage)[]) total[key] += usage?.[key] ?? 0
  return total
}
