import type { LoadedEval, Unit } from '../authoring/load-eval.js'
import type { BoundModel } from '../authoring/models.js'
import type { Reply } from '../authoring/reply.js'
import { shortened } from '../authoring/run-block.js'
import { NotRun, TrialCalls } from '../authoring/trial-calls.js'
import { messageOf } from '../errors.js'
import type { PlannedPair } from '../store/plan.js'
import type { PairRecord } from '../store/records.js'
import type { Judge } from './judge.js'
import { panelOf } from './panel.js'
import { pairQuestion, shownReply } from './request.js'
import { askForVerdict } from './verdict.js'

/** A pair whose judge is on. */
export interface SeatedPair extends PlannedPair {
  declared: Judge
  judgeModel: BoundModel
}

/** One prompt's part in a round: one trial of one case on one model. It has no reply if it erred or did not run. */
export interface Entry {
  unit: Unit
  reply: Reply | undefined
}

/** Finds the judges' models, so that a fault shows before the eval's first request. */
export async function seatPairs(loaded: LoadedEval): Promise<SeatedPair[]> {
  const seated: SeatedPair[] = []
  for (const { name, judge } of loaded.declared.pairwise) {
    const pairs = loaded.plan.pairs.filter((pair) => pair.judge === name)
    const judgeModel = pairs.length > 0 ? await panelOf(loaded).modelOf(judge) : undefined
    if (judgeModel) seated.push(...pairs.map((pair) => ({ ...pair, declared: judge, judgeModel })))
  }
  return seated
}

/** Journals each pair of the round. A pair that a stop cuts short gets no record, and is left for a resume. */
export async function judgeRound(
  loaded: LoadedEval,
  pairs: SeatedPair[],
  trial: number,
  round: Entry[],
): Promise<void> {
  const entries = new Map(round.map((entry) => [entry.unit.prompt, entry]))
  const judged = pairs.map(async (pair) => {
    const [a, b] = [entries.get(pair.a), entries.get(pair.b)]
    if (!a?.reply || !b?.reply) return
    const record = await judgePair(loaded, pair, a.unit, trial, { a: shownReply(a.reply), b: shownReply(b.reply) })
    if (record) loaded.link.host.tell('record', record)
  })
  await Promise.all(judged)
}

type Side = 'a' | 'b'

async function judgePair(
  loaded: LoadedEval,
  { judge, a, b, declared, judgeModel }: SeatedPair,
  { model, testCase, rendering }: Unit,
  trial: number,
  replies: Record<Side, string>,
): Promise<PairRecord | undefined> {
  const { link, plan } = loaded
  const id = { eval: plan.name, model: model.spec.name, case: testCase.id, trial }
  const calls = new TrialCalls(link, { ...id, prompt: a }, testCase, rendering, plan.seed)
  const brief = panelOf(loaded).briefOf(testCase.id)
  const ask = async (first: Side, second: Side): Promise<[PairRecord['inOrder'], reason: string] | undefined> => {
    try {
      const question = pairQuestion(declared, brief, replies[first], replies[second])
      const { verdict, reasoning } = await askForVerdict(calls, judgeModel, question)
      return [({ first, second, tie: 'tie' } as const)[verdict], reasoning]
    } catch (error) {
      return error instanceof NotRun ? undefined : [null, messageOf(error)]
    }
  }
  const [inOrder, swapped] = await Promise.all([ask('a', 'b'), ask('b', 'a')])
  if (!inOrder || !swapped) return undefined
  return {
    type: 'pair',
    ...id,
    judge,
    judgeModel: { model: judgeModel.spec.name, simulated: judgeModel.spec.kind === 'simulated' },
    a,
    b,
    inOrder: inOrder[0],
    swapped: swapped[0],
    reasons: [inOrder[1], swapped[1]].map(shortened),
    lengths: { a: replies.a.length, b: replies.b.length },
  }
}
