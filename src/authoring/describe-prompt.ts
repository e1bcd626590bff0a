import { describe, expect, type SuiteCollector, test } from 'vitest'
import { UserError } from '../errors.js'
import { pairwise } from '../judges/pairwise.js'
import { plain } from '../plain-text.js'
import type { EvalConfig } from './config.js'
import { collect, gate, trial } from './declarations.js'
import { EvalTests } from './eval-tests.js'
import { connect } from './link.js'
import { loadEval } from './load-eval.js'
import type { Declare, DescribePrompt } from './signature.js'

function declarer(mode: 'run' | 'skip' | 'only'): Declare {
  return function declare(name, config, body = () => {}) {
    const site = new Error()
    Error.captureStackTrace(site, declare)
    if (mode === 'skip') return void describe.skip(name, () => test('is skipped', () => {}))
    const link = connect()
    const path = expect.getState().testPath ?? ''
    const collector: SuiteCollector = (mode === 'only' ? describe.only : describe)(name, async () => {
      const declared = collect(() => body({ trial, gate, pairwise } as Parameters<typeof body>[0]))
      const loading = await loadEval(link, path, name, config as EvalConfig, declared)
      // With no trial to wait for, the run could end before it has heard what the eval read, matched or hinted.
      if (loading.state !== 'ready') await link.host.ask('sync')
      if (loading.state === 'ready' && collector.suite) new EvalTests(loading.loaded, collector.suite, site).register()
      if (loading.state === 'skipped') test.skip(plain(`is skipped: ${loading.why}`), () => {})
      // A test of its own, so that the file's other evals still run.
      if (loading.state === 'faulty') {
        test('is valid', () => {
          throw new UserError(plain(loading.faults.join('\n')))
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
