import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { InputContext } from '../../src/core/input-context.js'

/** A temporary project with these files, seen from the eval file `a.eval.ts` in `dir`. */
export function inputFiles(files: Record<string, string | Uint8Array> = {}, dir: string = '.'): InputContext {
  const parent = mkdtempSync(join(tmpdir(), 'promptbench-inputs-'))
  onTestFinished(() => rmSync(parent, { recursive: true }))
  const root = join(parent, 'project')
  mkdirSync(root)
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), content)
  }
  return { root, dir: join(root, dir), file: 'a.eval.ts', faults: [], warnings: [], read: new Set() }
}
