import { Block } from '../authoring/run-block.js'
import { runningBlock } from '../authoring/running-block.js'
import { JudgesOff } from '../authoring/trial-calls.js'
import { UserError } from '../errors.js'
import type { Grade } from '../graders/grade.js'
import { isRecord } from '../graders/json.js'
import { register } from '../graders/matchers.js'
import { checkOptions, misuse } from '../graders/misuse.js'
import { isReply } from '../graders/subject.js'
import type { Judge } from './judge.js'
import { panelOf } from './panel.js'
import { asText, rubricQuestion, SCORES, shownReply } from './request.js'
import { askForVerdict } from './verdict.js'

interface Extras {
  /** Shown beside the case, such as the passages that an application retrieved. */
  evidence?: unknown
  /** The reference answer, in place of the case's whole `expected`. */
  reference?: unknown
}

declare global {
  namespace Chai {
    interface Assertion {
      /** In a `trial` block: a judge scores the reply 1, 0.5 or 0. No usable verdict is an error, under `.not` too. */
      toPassJudge(judge: Judge, extras?: Extras): Promise<void>
    }
  }
}

export function installJudgeMatcher(): void {
  register('toPassJudge', (subject, [judge, extras = {}]) => {
    const block = runningBlock.getStore()
    if (!(block instanceof Block)) {
      throw new UserError(
        'toPassJudge needs a `trial` block of describePrompt, which gives the judge its case, cache and budget.',
      )
    }
    if (!isJudge(judge)) throw misuse('toPassJudge', 'a judge made by judge({ model, criteria })', judge)
    checkExtras(extras, judge)
    return block.deadline.excuse(consult(block, judge, shown(subject), extras))
  })
}

async function consult(block: Block, judge: Judge, reply: string, { evidence, reference }: Extras): Promise<Grade> {
  const panel = panelOf(block.loaded)
  panel.noteRubric(block.criterion.name, judge)
  const model = await panel.modelOf(judge)
  if (!model) throw new JudgesOff()
  const brief = panel.briefOf(block.calls.id.case)
  const question = rubricQuestion(judge, { ...brief, evidence, expected: reference ?? brief.expected }, reply)
  const { verdict, reasoning } = await askForVerdict(block.calls, model, question)
  // Of several judges in one block, a simulated one must not go unmarked.
  if (!block.judge?.simulated) block.judge = { model: model.spec.name, simulated: model.spec.kind === 'simulated' }
  return { score: SCORES[verdict], reason: reasoning }
}

function shown(subject: unknown): string {
  if (isReply(subject)) return shownReply(subject)
  if (subject === undefined || typeof subject === 'function' || subject instanceof Promise)
    throw misuse('toPassJudge', 'a reply, a text or a JSON value', subject)
  return asText(subject)
}

function isJudge(value: unknown): value is Judge {
  return isRecord(value) && typeof value.criteria === 'string' && 'seesReference' in value
}

function checkExtras(extras: unknown, { seesReference }: Judge): asserts extras is Extras {
  checkOptions('toPassJudge', extras, { evidence: [() => true, ''], reference: [() => true, ''] })
  for (const [name, value] of Object.entries(extras as Extras)) {
    if (value === undefined || value === null) throw misuse('toPassJudge', `a value for \`${name}\``, value)
    if (name === 'reference' && !seesReference) {
      throw new UserError(
        'toPassJudge was given a reference, but no criterion of the judge asks for one. Write it as { text, reference: true }.',
      )
    }
  }
}
