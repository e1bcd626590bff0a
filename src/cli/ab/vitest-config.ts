import { fileURLToPath } from 'node:url'
import type { ViteUserConfig } from 'vitest/config'
import { ownPath } from '../../core/own-files.js'
import { promptbench } from '../../plugin/index.js'

/** The config of `promptbench ab`, which takes nothing from the folder that it runs in and leaves nothing there. */
export function abConfig(configUrl: string): ViteUserConfig {
  // Vitest 5 has this option, and would make a node_modules folder for it.
  const noModuleCache = { fsModuleCache: false }
  return {
    plugins: [promptbench({ test: { include: ['.promptbench/ab/*/*.eval.mjs'] } })],
    cacheDir: fileURLToPath(new URL('.vite', configUrl)),
    publicDir: false,
    css: { postcss: {} },
    resolve: {
      // A model's module can then import `fake` or `command` where the package is not installed.
      alias: [{ find: /^vitest-promptbench$/, replacement: ownPath('dist/src/index.js') }],
    },
    test: { include: [], cache: false, reporters: [{}], ...noModuleCache },
  }
}
