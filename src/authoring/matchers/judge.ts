import { UserError } from '../../core/errors.js'
import { asText, shownReply } from '../../core/judging.js'
import { isRecord } from '../../core/values.js'
import type { Judge } from '../../engine/judges/judge.js'
import type { JudgeExtras } from '../../engine/judges/panel.js'
import { runningBlock } from '../../engine/trial/running-block.js'
import { checkOptions, misuse } from '../../graders/misuse.js'
import { isReply } from '../../graders/subject.js'
import { register } from './graders.js'

declare global {
  namespace Chai {
    interface Assertion {
      /** In a `trial` block: a judge scores the reply 1, 0.5 or 0. No usable verdict is an error, under `.not` too. */
      toPassJudge(judge: Judge, extras?: JudgeExtras): Promise<void>
    }
  }
}

export function installJudgeMatcher(): void {
  register('toPassJudge', (subject, [judge, extras = {}]) => {
    const block = runningBlock.getStore()
    if (!block) {
      throw new UserError(
        'toPassJudge needs a `trial` block of describePrompt, which gives the judge its case, cache and budget.',
      )
    }
    if (!isJudge(judge)) throw misuse('toPassJudge', 'a judge made by judge({ model, criteria })', judge)
    checkExtras(extras, judge)
    return block.consult(judge, shown(subject), extras)
  })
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

function checkExtras(extras: unknown, { seesReference }: Judge): asserts extras is JudgeExtras {
  checkOptions('toPassJudge', extras, { evidence: [() => true, ''], reference: [() => true, ''] })
  for (const [name, value] of Object.entries(extras as JudgeExtras)) {
    if (value === undefined || value === null) throw misuse('toPassJudge', `a value for \`${name}\``, value)
    if (name === 'reference' && !seesReference) {
      throw new UserError(
        'toPassJudge was given a reference, but no criterion of the judge asks for one. Write it as { text, reference: true }.',
      )
    }
  }
}
