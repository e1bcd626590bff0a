import { rmSync } from 'node:fs'
import { evalFile } from './evals.js'
import { createLocalProject } from './local-project.js'
import { type SeenRequest, startServer } from './server.js'

export const BASELINE = 'evals/__baselines__/support.json'

const model = (id, price) => `openai('${id}', { price: { input: ${price}, output: ${price} } })`
export const MODELS = { large: model('large', 10), small: model('small', 2), weak: model('weak', 1) }

/** `weak` fails every other case, a prompt that says "careless" fails case 3, and one that says "strict" mends 8 and 9. */
export function usualAnswer({ text, body }: SeenRequest) {
  const n = Number(/\d+$/.exec(text)?.[0])
  const fails =
    (body.model === 'weak' && n % 2 === 0) ||
    (text.includes('careless') && n === 3) ||
    (!text.includes('strict') && (n === 8 || n === 9))
  return fails ? 'Sorry, no.' : 'ok, a private reply'
}

/** A project with a baseline for the prompt `main` on the model `large`. */
export async function withBaseline({ answer = usualAnswer as any, files = {}, ...first }: any = {}) {
  const server = await startServer(answer)
  const source = (parts = {}) =>
    evalFile({
      name: 'support',
      prompts: `{ main: file('main.md') }`,
      models: `[${MODELS.large}]`,
      count: 10,
      trials: 5,
      ...first,
      ...parts,
    })
  const project = createLocalProject({
    'evals/main.md': 'Be kind. Answer question {{ n }}',
    'evals/a.eval.ts': source(),
    ...files,
  })
  const recorded = await project.evals(server.env, ['-u'])
  if (recorded.code !== 0) throw new Error(recorded.output)

  /** Changes the eval or its prompt, and leaves the cache cold. */
  function change({ prompt, ...parts }: any = {}) {
    project.write('evals/a.eval.ts', source(parts))
    if (prompt) project.write('evals/main.md', prompt)
    rmSync(project.path('.promptbench'), { recursive: true, force: true })
    server.requests.length = 0
  }
  const regressions = () => project.summary().evals[0].regressions
  return { server, project, change, regressions, env: { ...server.env, CI: 'true' } }
}
