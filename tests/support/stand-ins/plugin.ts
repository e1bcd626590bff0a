import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Plugin } from 'vitest/config'

const near = (path: string) => fileURLToPath(new URL(path, import.meta.url))

/** Lets `createLocalProject` run eval files and commands, by replacing the two places at which they reach Vitest. */
export const standIns: Plugin = {
  name: 'stand-ins',
  enforce: 'pre',
  resolveId(id, importer = '') {
    if (id === 'vitest/node' && importer.endsWith('/src/cli/run-vitest.ts')) return near('vitest-node.ts')
    if (id === 'vitest-promptbench' && !importer.startsWith(near('../../..'))) return near('package.ts')
    if (id === '../../index.js' && importer.endsWith('/src/cli/ab/describe-ab.ts')) return near('package.ts')
    // A generated eval names this file as it is built.
    if (id.endsWith('/src/cli/ab/describe-ab.js')) return near('../../../src/cli/ab/describe-ab.ts')
    // The SDK's other major version is installed beside the packed package.
    const installed = process.env.E2E_INSTALL_DIR
    if (installed && /^openai(\/|$)/.test(id)) return this.resolve(id, join(installed, 'package.json'))
    return undefined
  },
}
