import { describe, expect, type SuiteCollector, test } from 'vitest'
import { UserError } from '../core/errors.js'
import { plain } from '../core/plain-text.js'
import type { EvalConfig } from '../engine/load/config.js'
import { collect, gate, pairwise, trial } from './declarations.js'
import { connect } from './link.js'
import { openEval } from './open-eval.js'
import type { Declare, DescribePrompt } from './signature.js'
import { EvalTests } from './suite/eval-tests.js'

function declarer(mode: 'run' | 'skip' | 'only'): Declare {
  return function declare(name, config, body = () => {}) {
    const site = new Error()
    Error.captureStackTrace(site, declare)
    if (mode === 'skip') return void describe.skip(name, () => test('is skipped', () => {}))
    const link = connect()
    const path = expect.getState().testPath ?? ''
    const collector: SuiteCollector = (mode === 'only' ? describe.only : describe)(name, async () => {
      const declared = collect(() => body({ trial, gate, pairwise } as Parameters<typeof body>[0]))
      const opening = await openEval(link, { name, path, config: config as EvalConfig, declared })
      // With no trial to wait for, the run could end before it has heard what the eval read, matched or hinted.
      if (opening.state !== 'ready') await link.host.ask('sync')
      if (opening.state === 'ready' && collector.suite) new EvalTests(opening.open, collector.suite, site).register()
      if (opening.state === 'skipped') test.skip(plain(`is skipped: ${opening.why}`), () => {})
      // A test of its own, so that the file's other evals still run.
      if (opening.state === 'faulty') {
        test('is valid', () => {
          throw new UserError(plain(opening.faults.join('\n')))
        })
      }
    })
  }
}

/** Declares an eval: prompts × models × cases × trials, graded by the `trial` blocks of its callback. */
export const describePrompt: DescribePrompt = Object.assign(declarer('run'), {
  skip: declarer('skip'),
  only: declarer('only'),
  skipIf: (condition: unknown) => declarer(condition ? 'skip' : 'run'),
})
