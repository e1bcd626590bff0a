import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ViteUserConfig } from 'vitest/config'
import type { BaseSequencer, PoolRunnerInitializer, TestProject, TestSpecification, Vitest } from 'vitest/node'
import { UserError } from '../core/errors.js'
import type { RunOptions } from '../core/options.js'
import { POOL_NAME, SEATS } from './pool.js'

export const PROJECT = 'evals'

export interface PluginOptions extends Partial<Omit<RunOptions, 'noConfirm'>> {
  /** Whether what looks worse than a baseline is asked again before it blocks. Defaults to true. */
  confirm?: boolean
  /** Runs evals on real models, and lets `-u` write baselines, even when `--project evals` is not given. */
  alwaysRun?: boolean
  /** The model registry, from the project's root. Defaults to `evals/models.yaml`. */
  registry?: string
  /** The evals project takes your aliases and plugins, but not the files and set-up of your other tests. */
  test?: { include?: string[]; exclude?: string[]; setupFiles?: string[] }
}

const OWN_CODE = new RegExp(
  fileURLToPath(new URL('../..', import.meta.url))
    .replaceAll('\\', '/')
    .replace(/[.*+?^${}()|[\]]/g, '\\$&'),
)

export function addProject(config: ViteUserConfig & { configFile?: string | false }): void {
  const test = (config.test ??= {})
  // A project that extends the root loads this plugin again.
  if (nameOf(test.name) === PROJECT) return
  // The config file itself stands for the root project, so the user's tests run exactly as they did.
  test.projects = [
    ...(test.projects ?? (config.configFile ? [config.configFile] : [])),
    {
      extends: true,
      test: {
        name: PROJECT,
        // Linked into a project, the package would otherwise be transformed like the user's source.
        server: { deps: { external: [OWN_CODE] } },
      },
    },
  ]
  config.server = { ...config.server, watch: watchOptions(config) }
}

function watchOptions({ server }: ViteUserConfig): NonNullable<ViteUserConfig['server']>['watch'] {
  if (server?.watch === null) return null
  return {
    ...server?.watch,
    ignored: [server?.watch?.ignored ?? [], '**/.promptbench/**', '**/__baselines__/**'].flat(),
  }
}

function nameOf(name: string | { label: string } | undefined): string | undefined {
  return typeof name === 'object' ? name.label : name
}

/** Done on the resolved config, since the root's settings and flags such as `--pool` would win over any given earlier. */
export function shapeProject(project: TestProject, pool: PoolRunnerInitializer, { test = {} }: PluginOptions): void {
  const others = project.vitest.projects.filter((other) => other !== project)
  const { config } = project
  Object.assign(config, {
    include: test.include ?? ['**/*.eval.{ts,mts,js,mjs}'],
    exclude: [...(test.exclude ?? []), '**/node_modules/**', '**/.git/**', '**/.promptbench/**'],
    includeSource: [],
    setupFiles: (test.setupFiles ?? []).map((path) => resolve(config.root, path)),
    environment: 'node',
    pool: POOL_NAME,
    poolRunner: pool,
    // Vitest runs the root's in any case.
    globalSetup: [],
    maxWorkers: SEATS,
    retry: 0,
  })
  // Vitest refuses projects in one group that differ in `maxWorkers`.
  const groupOrder = Math.max(0, ...others.map((other) => other.config.sequence.groupOrder)) + 1
  config.sequence = { ...config.sequence, groupOrder, concurrent: false, shuffle: false }
}

/** A pattern such as `!unit` or `*` lets the project in, but does not ask for it. */
export function isProjectNamed(vitest: Vitest): boolean {
  return [vitest.config.project].flat().some((name) => name?.toLowerCase() === PROJECT)
}

/** Gives every shard every eval file, from which each takes its own cases. Other tests are split as before. */
export function shardByCase(vitest: Vitest): void {
  if (!vitest.config.shard) return
  const isEval = (spec: TestSpecification): boolean => spec.project.name === PROJECT
  const { sequence } = vitest.config
  sequence.sequencer = class extends (sequence.sequencer as typeof BaseSequencer) {
    override async shard(specs: TestSpecification[]): Promise<TestSpecification[]> {
      return [...(await super.shard(specs.filter((spec) => !isEval(spec)))), ...specs.filter(isEval)]
    }
  }
  // Else Vitest refuses more shards than files. The reporter fails a shard that finds no file at all.
  vitest.config.passWithNoTests = true
}

const AT_ROOT = Symbol.for('vitest-promptbench.root')

/** Only a root config can add a project. Vitest reads it before those of its projects. */
export function refuseSubProject({ plugins, configFile }: ViteUserConfig & { configFile?: string | false }): true {
  const isProject = plugins
    ?.flat()
    .some((plugin) => (plugin as { name?: string } | undefined)?.name === 'vitest:project')
  if (!isProject) Reflect.set(globalThis, AT_ROOT, true)
  if (Reflect.has(globalThis, AT_ROOT)) return true
  throw new UserError(
    `${configFile || 'A project'} has promptbench() in its plugins, where its evals would never run. Move it to the root config, the one that lists \`projects\`.`,
  )
}
