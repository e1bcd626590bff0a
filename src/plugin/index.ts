import type { Plugin } from 'vitest/config'
import { quietenDefaultReporter } from './default-reporter.js'
import { Host } from './host.js'
import { createPool } from './pool.js'
import { addProject, type PluginOptions, PROJECT, shapeProject, shardByCase } from './project.js'
import { EvalReporter } from './reporter.js'
import { Session } from './session.js'

export type { PluginOptions }

/** Adds the project `evals`, which runs the `.eval.ts` files, with its pool and its reporter. */
export function promptbench(options: PluginOptions = {}): Plugin {
  return {
    name: 'vitest-promptbench',
    config: addProject,
    configureVitest({ vitest, project }) {
      if (project.name !== PROJECT) return
      const session = new Session(vitest, options)
      const pool = createPool({
        env: session.dotenv,
        keepsSpare: vitest.config.watch,
        isHungry: () => session.round.run?.broker.isHungry ?? false,
        connect: (port, onBusy) => new Host(session, port, onBusy),
      })
      vitest.onClose(pool.close)
      shapeProject(project, pool, options)
      shardByCase(vitest)
      vitest.config.reporters.push(new EvalReporter(session, quietenDefaultReporter(vitest)))
    },
  }
}
