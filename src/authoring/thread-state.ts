import { chai } from 'vitest'
import { ownPath } from '../core/own-files.js'
import { slash } from '../core/values.js'

/*
 * A thread is costly to start, so the pool gives it another file if the last one left no trace. Vitest itself clears
 * the modules that it transformed. What it cannot clear is looked for here, and any doubt costs only a new thread.
 */

type Snapshot = Map<object, Map<string | symbol, PropertyDescriptor>>

interface WorkerState {
  evaluatedModules?: { idToModuleMap?: Map<string, { meta?: { externalize?: string } }> }
}

const OWN_CODE = slash(ownPath('dist/'))
/** Vitest's own bookkeeping, and Node's counts of listeners. */
const CHANGES_ANYWAY =
  /^__vitest|^VITEST_(WORKER|POOL)_ID$|^_events|^exitCode$|^(lastMatch|input|leftContext|rightContext|lastParen|\$.)$/

let start: Snapshot | undefined

/** Called as the package loads. If a module of the user's came first, the thread's state may be its doing already. */
export function noteThreadState(): void {
  const modules = loadedModules()
  if (modules?.transformed.length !== 1 || modules.foreign.length > 0 || 'vi' in globalThis) return
  const globals = Object.values(Object.getOwnPropertyDescriptors(globalThis)).map(({ value }) => value as unknown)
  const owners = [globalThis, process, process.env, chai.Assertion, ...globals].flatMap((one) => [
    one,
    (one as { prototype?: unknown } | undefined)?.prototype,
  ])
  const watched = owners.filter((one): one is object => Object(one) === one && one !== workerState())
  start = new Map(watched.map((owner) => [owner, propertiesOf(owner)]))
}

/** For a change that cannot be seen from outside. */
export function markTouched(): void {
  start = undefined
}

/** No file has imported a package other than this one, Vitest included, or changed a global, a variable or a matcher. */
export function isThreadUntouched(): boolean {
  if (!start || loadedModules()?.foreign.length !== 0) return false
  return [...start].every(([owner, before]) => {
    const now = propertiesOf(owner)
    return now.size === before.size && [...now].every(([key, property]) => isSame(before.get(key), property, owner))
  })
}

function propertiesOf(owner: object): Map<string | symbol, PropertyDescriptor> {
  const keys = Reflect.ownKeys(owner).filter((key) => !CHANGES_ANYWAY.test(String(key)))
  return new Map(keys.map((key) => [key, Object.getOwnPropertyDescriptor(owner, key)!]))
}

function isSame(before: PropertyDescriptor | undefined, now: PropertyDescriptor, owner: object): boolean {
  // Node loads some globals at first use, and then puts the value in its getter's place.
  if (before?.get && !now.get) return before.get.call(owner) === now.value
  return before !== undefined && before.get === now.get && Object.is(before.value, now.value)
}

function workerState(): WorkerState | undefined {
  return (globalThis as { __vitest_worker__?: WorkerState }).__vitest_worker__
}

/** `foreign` are those that Node loaded, and so keeps with their state. */
function loadedModules(): { transformed: string[]; foreign: string[] } | undefined {
  const modules = workerState()?.evaluatedModules?.idToModuleMap
  if (!modules) return undefined
  const all = [...modules].map(([id, { meta }]) => ({ id, url: meta?.externalize }))
  return {
    transformed: all.filter(({ url }) => url === undefined).map(({ id }) => id),
    foreign: all.flatMap(({ url }) => (url === undefined || url.includes(OWN_CODE) ? [] : url)),
  }
}
