import { expect, test, vi } from 'vitest'
import { isThreadUntouched, noteThreadState } from '../../src/authoring/thread-state.js'

/** As in a thread that has loaded one eval file, and nothing else. */
function isUntouchedAfter(change) {
  const worker = globalThis['__vitest_worker__']
  globalThis['__vitest_worker__'] = { ...worker, evaluatedModules: { idToModuleMap: new Map([['a.eval.ts', {}]]) } }
  try {
    noteThreadState()
    change()
    return isThreadUntouched()
  } finally {
    globalThis['__vitest_worker__'] = worker
  }
}

test.each([
  ['VITEST_WORKER_ID', true],
  ['VITEST_POOL_ID', true],
  ['FEATURE_FLAG', false],
])('after %s changes, the thread may take another file: %s', (name, expected) => {
  expect(isUntouchedAfter(() => vi.stubEnv(name, '99'))).toBe(expected)
})
