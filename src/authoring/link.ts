import { MessageChannel, parentPort } from 'node:worker_threads'
import type { Call, CallResult } from '../broker/call.js'
import { UserError } from '../errors.js'
import { Channel } from '../plugin/channel.js'
import { type HostApi, POOL_MARK, type WorkerApi } from '../plugin/protocol.js'
import { failureOf } from '../providers/failure.js'
import type { ModelSpec } from '../providers/model.js'
import type { Attempt, Completion } from '../providers/provider.js'

/** One attempt at a call, made in this thread when the broker permits it. */
export type LocalAttempt = (attempt: Omit<Attempt, 'sample'>) => Promise<Completion>

/** This thread's line to the main process. */
export class Link implements WorkerApi {
  readonly host: Channel<HostApi>
  private readonly locals = new Map<number, { attempt: LocalAttempt; controller?: AbortController }>()
  private lastNumber = 0

  constructor() {
    if (!parentPort || !process.env[POOL_MARK]) {
      throw new UserError(
        'describePrompt runs only in the `evals` project. Add promptbench() from vitest-promptbench/plugin to the plugins in vitest.config.ts, and name this file *.eval.ts.',
      )
    }
    const { port1, port2 } = new MessageChannel()
    parentPort.postMessage({ [POOL_MARK]: port2 }, [port2])
    this.host = new Channel(port1, this)
  }

  defineModel(spec: ModelSpec): number {
    this.host.tell('defineModel', ++this.lastNumber, spec)
    return this.lastNumber
  }

  async call(model: number, call: Call, attempt: LocalAttempt | undefined): Promise<CallResult> {
    if (!attempt) return this.host.ask('call', model, call)
    const local = ++this.lastNumber
    this.locals.set(local, { attempt })
    try {
      return await this.host.ask('call', model, call, local)
    } finally {
      this.locals.delete(local)
    }
  }

  async attempt(local: number): ReturnType<WorkerApi['attempt']> {
    const entry = this.locals.get(local)
    if (!entry) return { failure: { message: 'the call has ended' } }
    const { signal } = (entry.controller = new AbortController())
    let headers: Record<string, string> | undefined
    try {
      const completion = await entry.attempt({ signal, onHeaders: (given) => void (headers = given) })
      return { completion, headers }
    } catch (error) {
      return { failure: failureOf(error), headers }
    }
  }

  abort(local: number): void {
    this.locals.get(local)?.controller?.abort()
  }
}

let link: Link | undefined

export function connect(): Link {
  return (link ??= new Link())
}
