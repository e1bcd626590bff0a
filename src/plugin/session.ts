import { basename, relative, resolve } from 'node:path'
import type { Vitest } from 'vitest/node'
import type { Summary } from '../analysis/summary.js'
import { Budget } from '../broker/budget.js'
import type { Estimate } from '../broker/estimate.js'
import { Secrets } from '../broker/secrets.js'
import { FORMAT_VERSION } from '../store/format.js'
import type { Manifest } from '../store/manifest.js'
import type { EvalPlan } from '../store/plan.js'
import { versionsInUse } from '../store/provenance.js'
import { StoredReplies } from '../store/stored-replies.js'
import { Dependencies } from './dependencies.js'
import { readDotenv } from './dotenv.js'
import { type Job, JOB_VARIABLE } from './job.js'
import { LiveRun } from './live-run.js'
import { overridesFrom, resolveOptions } from './options.js'
import { isProjectNamed, type PluginOptions } from './project.js'
import type { Settings } from './protocol.js'

/** One pass over the eval files. Watch mode has many. */
export interface Round {
  /** Absolute paths. */
  files: string[]
  isRerun: boolean
  /** Opened when the first eval begins, so that skipped evals leave no folder. */
  run?: LiveRun
  /** Of the evals that passed every check. */
  plans: EvalPlan[]
  estimates: Estimate[]
  hints: Set<string>
  /** Unset until an eval has applied the filters. */
  matched?: Set<string>
  /** The evals of which a bare `vitest` left out a part. */
  unpaid?: Set<string>
  cancelled?: string
  /** Set when the round has ended. */
  problems?: string[]
  summary?: Summary
}

const KEY = Symbol.for('vitest-promptbench.session')

/** The plugin is made anew for each project, so what must be single hangs on the Vitest instance. */
export function sessionOf(vitest: Vitest): Session | undefined {
  return (vitest as Vitest & { [KEY]?: Session })[KEY]
}

/** What lasts as long as a Vitest instance: the settings, the cost cap and the watched files. */
export class Session {
  readonly settings: Settings
  readonly dotenv: NodeJS.ProcessEnv
  readonly job: Job
  readonly secrets = new Secrets()
  readonly dependencies: Dependencies
  round: Round = { files: [], isRerun: false, plans: [], estimates: [], hints: new Set() }
  private readonly budget: Budget
  private storedReplies: StoredReplies | undefined

  constructor(
    readonly vitest: Vitest,
    { alwaysRun = false, registry = 'evals/models.yaml', test: _test, ...given }: PluginOptions,
  ) {
    const { root, shard, ui } = vitest.config
    this.dotenv = readDotenv(root)
    const env = { ...this.dotenv, ...process.env }
    const overrides = overridesFrom(env)
    const options = resolveOptions(given, overrides)
    this.settings = {
      root,
      registry: resolve(root, registry),
      options,
      overrides,
      mayPay: alwaysRun || isProjectNamed(vitest),
      shard: shard ?? null,
      isCi: !/^(0|false|)$/i.test(env.CI ?? ''),
      isUi: Boolean(ui),
    }
    this.job = JSON.parse(env[JOB_VARIABLE] ?? '{ "kind": "run", "runs": [] }') as Job
    this.budget = new Budget(options.maxCost)
    this.dependencies = new Dependencies(vitest)
    for (const [name, value] of Object.entries(env)) if (name.endsWith('_API_KEY')) this.secrets.add(value?.trim())
    Object.assign(vitest, { [KEY]: this })
  }

  /** Asked each time, since the `u` key turns it on for one round of watch mode. */
  get isUpdating(): boolean {
    return (
      this.settings.mayPay && this.vitest.getRootProject().serializedConfig.snapshotOptions.updateSnapshot === 'all'
    )
  }

  stored(): StoredReplies | undefined {
    const { kind, runs } = this.job
    if (runs.length > 0) this.storedReplies ??= new StoredReplies(runs, kind === 'resume' || kind === 'reopen')
    return this.storedReplies
  }

  startRound(files: string[]): void {
    this.round = { files, isRerun: this.round.problems !== undefined, plans: [], estimates: [], hints: new Set() }
    for (const file of files) this.dependencies.forget(file)
  }

  openRun(): LiveRun {
    const { round, settings, budget, secrets, job } = this
    round.run ??= new LiveRun({
      settings,
      budget,
      secrets,
      job,
      stored: this.stored(),
      manifestFor: (dir) => this.manifestFor(dir),
    })
    if (round.cancelled) round.run.broker.cancel(round.cancelled)
    return round.run
  }

  cancel(reason: string): void {
    this.round.cancelled = reason
    this.round.run?.broker.cancel(reason)
  }

  private manifestFor(dir: string): Manifest {
    const { root, options, overrides, shard } = this.settings
    const { kind, runs } = this.job
    const { configFile } = this.vitest.vite.config
    const fromRoot = (path: string): string => relative(root, path).replaceAll('\\', '/')
    return {
      formatVersion: FORMAT_VERSION,
      id: basename(dir),
      startedAt: new Date().toISOString(),
      finishedAt: null,
      resumedAt: [],
      origin:
        kind === 'grade' || kind === 'merge' ? { command: kind, runs: runs.map((run) => basename(run)) } : undefined,
      seed: options.seed,
      git: null,
      versions: versionsInUse(this.vitest.version),
      invocation: {
        config: configFile ? fromRoot(configFile) : null,
        files: this.round.files.map(fromRoot).sort(),
        testNamePattern: this.vitest.getGlobalTestNamePattern()?.source ?? null,
        shard,
        overrides,
      },
      options,
      evals: [],
    }
  }
}
