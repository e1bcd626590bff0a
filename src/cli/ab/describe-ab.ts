import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { UserError } from '../../core/errors.js'
import { checkFormatVersion } from '../../core/format.js'
import { dataset, describePrompt, type Model } from '../../index.js'
import type { AbInputs } from './workspace.js'

type Import = (path: string) => Promise<{ default?: Partial<Model> }>

/** The body of a generated eval file. `load` is that file's own `import`, which Vite lets read TypeScript. */
export async function describeAb(evalUrl: string, load: Import): Promise<void> {
  const path = fileURLToPath(evalUrl).replace(/\.eval\.mjs$/, '.json')
  const inputs = JSON.parse(readFileSync(path, 'utf8')) as AbInputs & { formatVersion: number }
  checkFormatVersion('ab', inputs, path)
  const root = fileURLToPath(new URL('../../..', evalUrl))
  const models = await Promise.all(inputs.modules.map((name) => modelIn(name, resolve(root, name), load)))
  describePrompt('ab', {
    prompts: inputs.prompts,
    models: models.length > 0 ? models : undefined,
    cases: dataset(resolve(root, inputs.fixtures)),
    rubric: resolve(root, inputs.rubric),
  })
}

/** `--models` picks it by its path. Results still show the model's own name. */
async function modelIn(name: string, path: string, load: Import): Promise<Model> {
  const model = (await load(path)).default
  if (typeof model?.load !== 'function') {
    throw new UserError(`${name} has no model as its default export. Write, say, export default fake({ reply }).`)
  }
  return { name, load: model.load.bind(model) }
}
