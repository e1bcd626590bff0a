import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { writeAtomically } from '../store/atomic-write.js'
import { hash } from '../hash.js'
import { storeDir } from '../store/folders.js'
import { FORMAT_VERSION } from '../store/format.js'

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
  const [config, evalFile] = [join(base, 'vitest.config.mjs'), `${stem}.eval.mjs`]
  // By URL, since the package need not be installed here. A computed import keeps Vite from bundling it.
  const own = (name: string): string => JSON.stringify(new URL(name, import.meta.url).href)
  const files = {
    [join(base, '.gitignore')]: '*\n',
    [config]: `const url = ${own('vitest-config.js')}\nexport default async () => (await import(url)).abConfig(import.meta.url)\n`,
    [evalFile]: `import { describeAb } from ${own('describe-ab.js')}\nawait describeAb(import.meta.url, (path) => import(path))\n`,
    [`${stem}.json`]: `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...inputs }, null, 2)}\n`,
  }
  mkdirSync(dirname(stem), { recursive: true })
  for (const [path, text] of Object.entries(files)) writeAtomically(path, text)
  return { config, evalFile }
}
