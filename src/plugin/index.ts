import type { Plugin } from 'vitest/config'
import { serve } from '../host/host.js'
import { quietenDefaultReporter } from './default-reporter.js'
import { createPool } from './pool.js'
import { addProject, type PluginOptions, PROJECT, refuseSubProject, shapeProject, shardByCase } from './project.js'
import { EvalReporter } from './reporter.js'
import { VitestSession } from './session.js'

export type { PluginOptions }

/** Adds the project `evals`, which runs the `.eval.ts` files, with its pool and its reporter. */
export function promptbench(options: PluginOptions = {}): Plugin {
  return {
    name: 'vitest-promptbench',
    config: addProject,
    // The first hook to run, before `--project` can turn the project away.
    apply: refuseSubProject,
    configureVitest({ vitest, project }) {
      if (project.name !== PROJECT) return
      const session = new VitestSession(project, options)
      const pool = createPool({
        env: session.dotenv,
        isIsolated: project.config.isolate,
        scrub: (text) => session.secrets.scrub(text),
        keepsSpare: vitest.config.watch,
        isHungry: () => session.pass.run?.broker.isHungry ?? false,
        connect: (port, onBusy) => serve(session, port, onBusy),
      })
      vitest.onClose(pool.close)
      shapeProject(project, pool, options)
      shardByCase(vitest)
      vitest.config.reporters.push(new EvalReporter(session, quietenDefaultReporter(vitest)))
    },
  }
}
