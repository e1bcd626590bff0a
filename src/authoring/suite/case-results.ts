import type { Case } from '../../core/case.js'
import type { PlannedModel } from '../../core/plan.js'
import type { TrialId } from '../../core/records.js'
import { trialKey } from '../../core/run-data.js'
import type { FinishedTrial } from '../../engine/trial/run-trial.js'

/** One prompt on one model and one case: a Vitest test, holding that case's trials. */
export interface CaseTest {
  prompt: string
  model: PlannedModel
  testCase: Case
}

export interface CaseResult {
  trials: FinishedTrial[]
  /** Trials that were asked for, and that the run stopped before. */
  notRun: number
}

/** Holds finished trials until their case's test takes them. */
export class CaseResults {
  /** The first thing that the user's code threw, for its stack. */
  firstError: unknown
  private readonly held = new Map<string, CaseResult & { left: number; wake?: () => void }>()
  private hasEnded = false

  constructor(
    tests: readonly CaseTest[],
    private readonly keepsReplies: boolean,
  ) {
    for (const test of tests) this.held.set(keyOf(test), { trials: [], notRun: 0, left: test.model.trials })
  }

  add(id: TrialId, finished: FinishedTrial | undefined): void {
    this.firstError ??= finished?.error
    const result = this.held.get(trialKey({ ...id, trial: 0 }))
    if (!result) return
    if (finished) result.trials.push(this.keepsReplies ? finished : { record: finished.record })
    else result.notRun++
    if (--result.left === 0) result.wake?.()
  }

  /** A strategy may need fewer trials of a case than the plan allows, which shows only when it has ended. */
  end(): void {
    this.hasEnded = true
    for (const { wake } of this.held.values()) wake?.()
  }

  /** Waits for the case's trials, and gives them once. */
  async take(test: CaseTest): Promise<CaseResult> {
    const result = this.held.get(keyOf(test)) ?? { trials: [], notRun: 0, left: 0 }
    if (result.left > 0 && !this.hasEnded) await new Promise<void>((wake) => Object.assign(result, { wake }))
    this.held.delete(keyOf(test))
    return { trials: result.trials.sort((a, b) => a.record.trial - b.record.trial), notRun: result.notRun }
  }
}

function keyOf({ prompt, model, testCase }: CaseTest): string {
  return trialKey({ prompt, model: model.name, case: testCase.id, trial: 0 })
}
