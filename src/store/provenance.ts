import { execFile } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { Manifest } from './manifest.js'

const require = createRequire(import.meta.url)

export function ownVersion(): string {
  return (require('vitest-promptbench/package.json') as { version: string }).version
}

export function versionsInUse(vitest: string): Manifest['versions'] {
  return {
    promptbench: ownVersion(),
    openai: installedVersion('openai'),
    vitest,
    node: process.versions.node,
    prices: installedVersion('@pydantic/genai-prices'),
  }
}

/** Read from the folder, since neither package exports its package.json, and importing them is slow. */
function installedVersion(name: string): string {
  const path = require.resolve
    .paths(name)
    ?.map((dir) => join(dir, name, 'package.json'))
    .find((candidate) => existsSync(candidate))
  return path ? (JSON.parse(readFileSync(path, 'utf8')) as { version: string }).version : 'unknown'
}

/** `null` outside a repository, before its first commit, or without git. */
export function gitState(root: string): Promise<Manifest['git']> {
  return new Promise((resolve) => {
    const args = ['--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--untracked-files=no']
    execFile('git', args, { cwd: root, maxBuffer: 2 ** 26 }, (error, output) => {
      const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(output)?.[1]
      resolve(error || !commit ? null : { commit, dirty: /^[^#]/m.test(output.trim()) })
    })
  })
}
