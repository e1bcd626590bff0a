import { EventEmitter } from 'node:events'
import { availableParallelism } from 'node:os'
import type { MessagePort } from 'node:worker_threads'
import {
  type PoolOptions,
  type PoolRunnerInitializer,
  type PoolWorker,
  type TestProject,
  ThreadsPoolWorker,
  type WorkerRequest,
  type WorkerResponse,
} from 'vitest/node'
import { Channel } from '../core/channel.js'
import { UserError } from '../core/errors.js'
import { POOL_MARK, type WorkerApi } from '../core/protocol.js'
import { ownUrl } from '../core/own-files.js'

/*
 * Everything that depends on Vitest's experimental pool API is in this file.
 *
 * A thread runs one file at a time and costs a fifth of a CPU second to start, and how many are needed to keep the
 * broker full is not known until the files have loaded. So Vitest gets a cheap seat for every file, and a seat borrows
 * a real thread only while its file runs. Another thread starts only when the broker is running short of requests.
 * A thread serves one project. Under Vitest's `isolate`, it takes a second file only if the first left no trace in it.
 */

export const POOL_NAME = 'promptbench'
/** The most files that run at once. */
export const SEATS = 32
/** A file that is slow for reasons of its own holds the others back no longer than this. */
const PATIENCE_MS = 2000
const POLL_MS = 20
/** Loaded before anything of the user's, whichever order an eval file imports in. */
const TAP = ownUrl('dist/src/core/tap.js').href

export interface PoolHost {
  /** Boots a thread after each pass, for the next. It has run no file, so nothing in it is stale. */
  keepsSpare: boolean
  envOf(project: TestProject): NodeJS.ProcessEnv
  /** Takes the keys out of a text. */
  scrub(text: string): string
  isHungry(): boolean
  /** `onBusy` is called when the thread's file has begun to send requests. */
  connect(port: MessagePort, project: TestProject, onBusy: () => void): Channel<WorkerApi>
}

export function createPool(host: PoolHost): PoolRunnerInitializer & { close(this: void): Promise<void> } {
  const lender = new Lender(host)
  return { name: POOL_NAME, createPoolWorker: (options) => new Seat(lender, options), close: () => lender.close() }
}

function isResponse(message: unknown, type: WorkerResponse['type']): message is WorkerResponse {
  const response = message as Partial<WorkerResponse> | null
  return response?.__vitest_worker_response__ === true && response.type === type
}

/** What Vitest takes for a worker. */
class Seat extends EventEmitter implements PoolWorker {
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

class Thread {
  readonly worker: ThreadsPoolWorker
  seat: Seat | undefined
  isStarted = false
  isLoading = true
  /** Set once its first file has declared an eval. */
  line: Channel<WorkerApi> | undefined
  readonly booted: Promise<void>
  readonly project: TestProject

  constructor(options: PoolOptions, host: PoolHost) {
    this.project = options.project
    const env = host.envOf(options.project)
    this.worker = new ThreadsPoolWorker({
      ...options,
      execArgv: [...options.execArgv, '--import', TAP],
      env: { ...env, ...options.env, [POOL_MARK]: '1' },
    })
    this.booted = this.worker.start()
  }
}

class Lender {
  readonly seats = new Set<Seat>()
  private readonly threads = new Set<Thread>()
  private waiting: Seat[] = []
  private timer: NodeJS.Timeout | undefined
  private lentAt = 0
  private spare: Thread | undefined
  private isClosed = false

  constructor(private readonly host: PoolHost) {}

  borrow(seat: Seat): void {
    this.waiting.push(seat)
    this.lend()
  }

  /** A seat that leaves while its file runs was stopped by force, and takes its thread along. */
  async leave(seat: Seat): Promise<void> {
    this.seats.delete(seat)
    this.waiting = this.waiting.filter((other) => other !== seat)
    const ending = [...this.threads].filter((thread) => thread.seat === seat || (!thread.seat && this.seats.size === 0))
    for (const thread of ending) this.threads.delete(thread)
    await Promise.all(ending.map((thread) => thread.worker.stop()))
    this.lend()
    if (this.host.keepsSpare && this.seats.size === 0 && !this.isClosed)
      this.spare ??= new Thread(seat.options, this.host)
  }

  async close(): Promise<void> {
    this.isClosed = true
    await this.spare?.worker.stop()
  }

  private takeSpare(project: TestProject): Thread | undefined {
    const { spare } = this
    this.spare = undefined
    if (!spare || spare.project === project) return spare
    this.end(spare)
    return undefined
  }

  /** For a thread that runs no file, so that nothing is lost if it ends badly. */
  private end(thread: Thread): void {
    this.threads.delete(thread)
    thread.worker.stop().catch(() => {})
  }

  private lend(): void {
    clearTimeout(this.timer)
    for (let seat = this.waiting[0]; seat; seat = this.waiting[0]) {
      const { project } = seat.options
      const free = [...this.threads].filter((thread) => !thread.seat)
      const idle = free.find((thread) => thread.project === project)
      // Another package's thread gives its place to a new one.
      if (!idle && free[0]) this.end(free[0])
      if (free.length === 0 && !this.wantsThread()) {
        this.timer = setTimeout(() => this.lend(), POLL_MS)
        return
      }
      const thread = idle ?? this.takeSpare(project) ?? new Thread(seat.options, this.host)
      this.waiting.shift()
      this.lentAt = performance.now()
      seat.thread = Object.assign(thread, { seat, isLoading: true })
      if (idle) seat.sendHeld()
      else this.start(thread, seat).catch((error: unknown) => seat.emit('error', error))
    }
  }

  private wantsThread(): boolean {
    const spareCores = Math.max(availableParallelism() - 1, 2)
    if (this.threads.size < spareCores || performance.now() - this.lentAt > PATIENCE_MS) return true
    return this.host.isHungry() && [...this.threads].filter((thread) => thread.isLoading).length < spareCores
  }

  private async start(thread: Thread, first: Seat): Promise<void> {
    this.threads.add(thread)
    await thread.booted
    thread.worker.on('message', (message) => this.receive(thread, message))
    for (const event of ['error', 'exit']) {
      thread.worker.on(event, (detail) => {
        if (this.threads.delete(thread)) thread.seat?.emit(event, explained(detail, thread.seat))
      })
    }
    if (first.startRequest) thread.worker.send(first.startRequest)
  }

  private receive(thread: Thread, message: unknown): void {
    const { seat } = thread
    const port = (message as Partial<Record<typeof POOL_MARK, MessagePort>> | null)?.[POOL_MARK]
    if (port) return void (thread.line = this.host.connect(port, thread.project, () => (thread.isLoading = false)))
    if (isResponse(message, 'started')) {
      thread.isStarted = true
      return message.error ? void seat?.emit('error', message.error) : seat?.sendHeld()
    }
    if (seat && isResponse(message, 'testfileFinished'))
      return void this.release(thread).then(() => seat.emit('message', message))
    // Whatever the user's code throws or logs is on its way to the reporters.
    seat?.emit(
      'message',
      mapTexts(message, (text) => this.host.scrub(text)),
    )
  }

  private async release(thread: Thread): Promise<void> {
    const isReusable =
      !thread.project.config.isolate ||
      (this.waiting.length > 0 && (await thread.line?.ask('isUntouched').catch(() => false)))
    thread.isLoading = false
    // Any other stays with its seat, and ends when Vitest has done with that.
    if (isReusable && thread.seat) thread.seat = thread.seat.thread = undefined
    this.lend()
  }
}

function explained(detail: unknown, { file }: Seat): unknown {
  if ((detail as NodeJS.ErrnoException | undefined)?.code !== 'ERR_WORKER_OUT_OF_MEMORY') return detail
  return new UserError(
    `${file} ran out of memory. Give Node more with NODE_OPTIONS=--max-old-space-size=<MB>; the replies so far are kept.`,
  )
}

/** Changes the texts in a message in place. Vitest's messages refer to their own parts, so they have no JSON. */
function mapTexts(value: unknown, change: (text: string) => string, seen = new Set<object>()): unknown {
  if (typeof value === 'string') return change(value)
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || seen.has(value)) return value
  seen.add(value)
  for (const [key, item] of Object.entries(value)) {
    const changed = mapTexts(item, change, seen)
    if (changed !== item) Reflect.set(value, key, changed)
  }
  return value
}
