import { availableParallelism } from 'node:os'
import type { MessagePort } from 'node:worker_threads'
import { type PoolOptions, type TestProject, ThreadsPoolWorker } from 'vitest/node'
import type { Channel } from '../../core/channel.js'
import { ownUrl } from '../../core/own-files.js'
import { POOL_MARK, type WorkerApi } from '../../core/protocol.js'
import { explained, isResponse, mapTexts } from './messages.js'
import type { Seat } from './pool.js'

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

export class Thread {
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

/** Starts threads, lends them to seats, and ends them. */
export class Lender {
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
        if (this.threads.delete(thread)) thread.seat?.emit(event, explained(detail, thread.seat.file))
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
    // A thread that cannot be reused stays with its seat, and ends when Vitest stops the seat.
    if (isReusable && thread.seat) thread.seat = thread.seat.thread = undefined
    this.lend()
  }
}
