import { watched } from '../../core/tap.js'
import { throughProxy } from '../../providers/proxy.js'
import type { Relay } from '../intercept/watcher.js'
import { answerClient, type Caller, ifModelCall, modelCallIn } from './client-call.js'
import type { Execution, KeyedAssignment } from './execution.js'
import type { InnerModels } from './inner-models.js'

/** Taken before the user's code runs, which may put its trial's `fetch` in the global's place. */
const direct = throughProxy(globalThis.fetch)
const network: typeof fetch = (...request) => watched(undefined, () => direct(...request))

const LATE_CALL =
  'A model call began after its trial had ended, and was not sent. Await it in `run`. If a queue that trials share started it, wrap its tasks in AsyncResource.bind().'

/** The two ways in which the requests of one trial's own clients reach the broker: `fetch`, and being intercepted. */
export function clientsOf(
  { caseKey, model: own }: KeyedAssignment,
  execution: Execution,
  models: InnerModels,
): { fetch: typeof fetch; relay: Relay } {
  const caller: Caller = {
    scope: caseKey,
    isCapped: models.isCapped,
    modelAt: (destination) => execution.wait(models.forFetch(destination, own)),
    ask: (...call) => execution.call(...call),
    end: (error) => execution.end(error),
  }
  return {
    async fetch(target, init) {
      await execution.checkOpen()
      const request = new Request(target, init)
      // A client's own form uploads probe `fetch` with a data: URL.
      if (!request.url.startsWith('http')) return network(request)
      request.signal.throwIfAborted()
      const relayed = await modelCallIn(request, init, { anyPath: true })
      if (relayed) return answerClient(caller, network, relayed)
      try {
        models.admitOther(request.method, request.url)
      } catch (error) {
        execution.end(error as Error)
      }
      return network(request)
    },
    relay: (send, ...request) =>
      ifModelCall(send, request, async (relayed) => {
        if (execution.hasReturned) models.warn(LATE_CALL)
        await execution.checkOpen()
        return answerClient(caller, send, relayed)
      }),
  }
}
