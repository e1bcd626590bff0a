import type { TestContext } from 'vitest'
import { plain } from '../plain-text.js'
import type { LoadedEval } from './load-eval.js'

/** Locally an undecided test is skipped. In CI it fails, except in a shard, whose merge decides. */
export function leaveUndecided(
  { settings, isUnpaid }: LoadedEval,
  test: TestContext,
  reason: string,
  site: Error,
): never {
  if (settings.isCi && !settings.shard && !isUnpaid) throw failureAt(site, `Undecided: ${reason}`)
  return test.skip(plain(`Undecided: ${reason}`))
}

/** An error that points at a declaration in the eval file, so that annotations land on the user's line. */
export function failureAt(site: Error, message: string): Error {
  const error = Object.assign(new Error(plain(message)), { name: 'AssertionError' })
  error.stack = `${error.name}: ${error.message}\n${site.stack?.slice(site.stack.search(/^\s+at /m))}`
  return error
}
