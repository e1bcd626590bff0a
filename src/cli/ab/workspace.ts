import { dirname, join } from 'node:path'
import { FORMAT_VERSIONS } from '../../core/format.js'
import { hash } from '../../core/hash.js'
import { ownUrl } from '../../core/own-files.js'
import { writeAtomically } from '../../store/atomic-write.js'
import { storeDir } from '../../store/folders.js'

const CONFIG = 'vitest.config.mjs'

/** What the generated eval is made of. Paths are from the project's root. */
export interface AbInputs {
  /** Copies of the templates, so that a run can still be reviewed after its prompts were edited. */
  prompts: { A: string; B: string }
  fixtures: string
  rubric: string
  /** The names in `--models` that are modules. */
  modules: string[]
}

/** Writes the eval and its Vitest config. What the user gave is in a JSON file beside them, and never in code. */
export function writeWorkspace(root: string, inputs: AbInputs): { config: string; evalFile: string } {
  const base = join(storeDir(root), 'ab')
  // Labels lie beside the eval file. They hold for these fixtures and this rubric, whichever prompt gave the reply.
  const stem = join(base, hash([inputs.fixtures, inputs.rubric]).slice(0, 12), hash(inputs).slice(0, 12))
  const evalFile = `${stem}.eval.mjs`
  writeAtomically(join(base, '.gitignore'), '*\n')
  writeAtomically(`${stem}.json`, `${JSON.stringify({ formatVersion: FORMAT_VERSIONS.ab, ...inputs }, null, 2)}\n`)
  linkWorkspace(root, [evalFile])
  return { config: join(base, CONFIG), evalFile }
}

/**
 * Points generated evals and their config at this copy of the package. They name its files by URL, since it need not be
 * installed here, so those of a stored run go stale when it is moved or upgraded. Other files are left alone.
 */
export function linkWorkspace(root: string, files: string[]): void {
  const base = join(storeDir(root), 'ab')
  const own = (name: string): string => JSON.stringify(ownUrl(`dist/src/cli/ab/${name}`).href)
  for (const file of files.filter((path) => dirname(dirname(path)) === base)) {
    writeAtomically(
      file,
      `import { describeAb } from ${own('describe-ab.js')}\nawait describeAb(import.meta.url, (path) => import(path))\n`,
    )
    // A computed import keeps Vite from bundling it.
    writeAtomically(
      join(base, CONFIG),
      `const url = ${own('vitest-config.js')}\nexport default async () => (await import(url)).abConfig(import.meta.url)\n`,
    )
  }
}
