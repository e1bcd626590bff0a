import { expect, test } from 'vitest'
import { evalFile } from '../support/evals.js'
import { config, createProject } from '../support/project.js'

const FAKE = `[fake({ reply: 'ok' })]`
const KEY = 'a-key-0123456789abcdef'

/** A coverage provider that prints whose coverage it is given, and what it is told to leave out. */
const PROVIDER = `let options
const files = []
export default {
  takeCoverage: () => ({}),
  getProvider: () => ({
    name: 'custom',
    initialize: (vitest) => void (options = vitest.config.coverage),
    resolveOptions: () => options,
    clean() {},
    onAfterSuiteRun: ({ testFiles }) => void files.push(...testFiles),
    generateCoverage() {},
    reportCoverage: () => console.log('covered:', files.sort().join(), 'not:', options.exclude[0]),
  }),
}`

test('in a bare vitest, a file that cannot load is skipped with one line, and skipped evals cover nothing', async () => {
  const project = createProject({
    'vitest.config.ts': config({}, { coverage: { provider: 'custom', customProviderModule: 'provider.js' } }),
    'provider.js': PROVIDER,
    'own.test.ts': `import { test } from 'vitest'\ntest('own', () => {})`,
    'app.js': `throw new Error('No key.\\nTried ' + process.env.OLD_API_KEY + '.')`,
    'key.eval.ts': `import './app.js'\n${evalFile({ name: 'key' })}`,
    'late.eval.ts': `${evalFile({ name: 'late', models: FAKE })}process.exit(1)`,
    'body.eval.ts': evalFile({ name: 'body', body: `throw new Error('No client')` }),
    'stray.eval.ts': `Promise.reject(new Error('No database'))\nawait new Promise(setImmediate)\n${evalFile({ name: 'stray' })}`,
    'empty.eval.ts': '',
    'real.eval.ts': evalFile({ name: 'real' }),
    'free.eval.ts': evalFile({ name: 'free', models: FAKE }),
    '__baselines__/key.json': '{ "formatVersion": 1, "eval": "key", "file": "key.eval.ts", "cells": [] }',
  })
  const { code, output } = await project.vitest(['run', '--coverage'], { CI: '1', OLD_API_KEY: KEY })

  expect([code, output]).toEqual([0, expect.not.stringMatching(/FAIL|Unhandled/)])
  expect(output.match(/\S+ was skipped, since .*(?=\. `vitest run --project evals`)/g)?.sort()).toEqual([
    'body.eval.ts was skipped, since it does not load: No client',
    'key.eval.ts was skipped, since it does not load: No key. Tried [key]',
    expect.stringMatching(/^late.eval.ts was skipped, since it does not load: process.exit/),
    'stray.eval.ts was skipped, since it does not load: No database',
  ])
  expect(project.summary()).toMatchObject({ status: 'passed', evals: [{ name: 'free' }] })
  expect(output).toContain('covered: free.eval.ts,own.test.ts not: **/*.eval.{ts,mts,js,mjs}')
})
