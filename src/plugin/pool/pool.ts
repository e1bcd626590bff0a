import { EventEmitter } from 'node:events'
import type { PoolOptions, PoolRunnerInitializer, PoolWorker, WorkerRequest, WorkerResponse } from 'vitest/node'
import { Lender, type PoolHost, type Thread } from './lender.js'

/*
 * Everything that depends on Vitest's experimental pool API is in this folder.
 *
 * A thread runs one file at a time and costs a fifth of a CPU second to start, and how many are needed to keep the
 * broker full is not known until the files have loaded. So Vitest gets a cheap seat for every file, and a seat borrows
 * a real thread only while its file runs. Another thread starts only when the broker is running short of requests.
 * A thread serves one project. Under Vitest's `isolate`, it takes a second file only if the first left no trace in it.
 */

export const POOL_NAME = 'promptbench'
/** The most files that run at once. */
export const SEATS = 32

export function createPool(host: PoolHost): PoolRunnerInitializer & { close(this: void): Promise<void> } {
  const lender = new Lender(host)
  return { name: POOL_NAME, createPoolWorker: (options) => new Seat(lender, options), close: () => lender.close() }
}

/** What Vitest takes for a worker. */
export class Seat extends EventEmitter implements PoolWorker {
  readonly name = POOL_NAME
  thread: Thread | undefined
  startRequest: WorkerRequest | undefined
  file = 'An eval file'
  private held: WorkerRequest[] = []

  constructor(
    private readonly lender: Lender,
    readonly options: PoolOptions,
  ) {
    super()
  }

  async start(): Promise<void> {
    this.lender.seats.add(this)
  }

  stop(): Promise<void> {
    return this.lender.leave(this)
  }

  deserialize(data: unknown): unknown {
    return data
  }

  send(message: WorkerRequest): void {
    if (message.type === 'start' || message.type === 'stop') {
      if (message.type === 'start') this.startRequest = message
      const response: WorkerResponse = {
        __vitest_worker_response__: true,
        type: message.type === 'start' ? 'started' : 'stopped',
      }
      queueMicrotask(() => this.emit('message', response))
    } else if (this.thread?.isStarted) {
      this.thread.worker.send(message)
    } else if (message.type === 'run' || message.type === 'collect') {
      this.held = [message]
      this.file = message.context.files[0]?.filepath ?? this.file
      this.lender.borrow(this)
    } else {
      this.held.push(message)
    }
  }

  sendHeld(): void {
    for (const message of this.held.splice(0)) this.thread?.worker.send(message)
  }
}
