import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { evalFile, totals } from '../support/evals.js'
import { createProject, until } from '../support/project.js'
import { KEY, startServer } from '../support/server.js'

const configOf = (source) => `import { promptbench } from 'vitest-promptbench/plugin'
const near = (path) => new URL(path, import.meta.url).pathname
const serves = (name, id, word) => ({ name, resolveId: (one) => (one === id ? '\\0' + id : undefined), load: (one) => (one === '\\0' + id ? \`export default '\${word}'\` : undefined) })
const counts = { name: 'counts', transform: (code) => code.replace(/TIMES = (\\d)/, (_, n) => 'TIMES = ' + (Number(n) + 1)) }
export default ${source}`

/** An eval that scores 1 if each import gives its word. */
const importing = (name, words, parts = {}) =>
  Object.keys(words)
    .map((id, n) => `import word${n} from '${id}'\n`)
    .join('') +
  evalFile({
    name,
    models: `[fake({ reply: 'ok' })]`,
    body: `trial('words', () => expect([${Object.keys(words)
      .map((_, n) => `word${n}`)
      .join()}]).toEqual(${JSON.stringify(Object.values(words))}))`,
    ...parts,
  })
const word = (text) => `export default '${text}'`
const scores = (project) =>
  Object.fromEntries(project.summary().evals.map(({ name, cells }) => [name, cells[0].score?.mean]))
const OWN_TEST = `import { test } from 'vitest'\ntest('own', () => {})`

test("with the plugin at the root, an eval gets its package's aliases and plugins, and then the root's", async () => {
  const project = createProject({
    'vitest.config.ts': configOf(`{
      plugins: [promptbench(), serves('root', 'virtual:root', 'root'), counts],
      resolve: { alias: { '@word': near('word.js'), '@root': near('word.js') } },
      test: { projects: ['packages/*', { root: 'inline', resolve: { alias: { '@word': near('inline/word.js') } } }] },
    }`),
    'word.js': word('root'),
    'root.eval.ts': importing('root', { '@word': 'root' }),
    'packages/a/vitest.config.js': configOf(
      `{ plugins: [serves('own', 'virtual:own', 'a'), counts], resolve: { alias: { '@word': near('word.js') } }, test: { environment: 'jsdom' } }`,
    ),
    'packages/a/word.js': word('a'),
    'packages/a/times.js': 'const TIMES = 0\nexport default TIMES',
    'packages/a/tone.md': 'Be brief.',
    'packages/a/evals/[a].eval.ts': importing(
      'a',
      { '@word': 'a', 'virtual:own': 'a', '@root': 'root', 'virtual:root': 'root', '../times.js': 1 },
      { prompts: `{ a: "{% include 'tone' %} {{ n }}" }` },
    ),
    'packages/plain/plain.eval.ts': importing('plain', { '@word': 'root' }),
    'inline/word.js': word('inline'),
    'inline/inline.eval.ts': importing('inline', { '@word': 'inline' }),
    'unlisted/package.json': '{ "type": "module" }',
    'unlisted/vite.config.js': configOf(`{ resolve: { alias: { '@word': near('word.js') } } }`),
    'unlisted/word.js': word('unlisted'),
    'unlisted/unlisted.eval.ts': importing('unlisted', { '@word': 'unlisted' }),
    'stale/package.json': '{ "type": "module" }',
    'stale/vite.config.js': `throw new Error('out of date')`,
    'stale/stale.eval.ts': importing('stale', { '@word': 'root' }),
    'packages/b/vitest.config.js': configOf(`{ resolve: { alias: { '@word': near('word.js') } } }`),
    'packages/b/word.js': word('b'),
  })
  // With isolation off, a thread that crossed packages would keep the other's modules.
  const { seen } = project.startVitest(['watch', '--project', 'evals', '--no-isolate', '-u'])
  const passes = (count) =>
    until(() => seen.output.split(/Waiting for file changes|Watching for file changes/).length > count)
  await passes(1)
  expect(scores(project)).toEqual({ root: 1, a: 1, plain: 1, inline: 1, unlisted: 1, stale: 1 })
  expect(seen.output).toContain(
    "The evals in stale run on the root's config, since their package's does not load: out of date",
  )
  expect(project.exists('packages/a/evals/__baselines__/a.json')).toBe(true)

  project.write('packages/b/b.eval.ts', importing('b', { '@word': 'b' }))
  await passes(2)
  expect(scores(project)).toEqual({ b: 1 })
})

test('with the plugin in packages alone, one run serves them all, each with its own options', async () => {
  const server = await startServer()
  const inPackage = (name, options) => ({
    [`packages/${name}/vitest.config.js`]: configOf(
      `{ plugins: [promptbench(${options})], resolve: { alias: { '@word': near('word.js') } } }`,
    ),
    [`packages/${name}/.env`]: `OPENAI_API_KEY=${KEY}${name}\nOPENAI_BASE_URL=${server.url}\n`,
    [`packages/${name}/evals/models.yaml`]: `models:\n  own: { model: model-${name}, price: { input: 1, output: 1 } }\n`,
    [`packages/${name}/word.js`]: word(name),
    [`packages/${name}/own.test.js`]: OWN_TEST,
    [`packages/${name}/evals/one.eval.ts`]: importing(
      name,
      { '@word': name },
      { models: `['own']`, trials: 'undefined', count: 1 },
    ),
  })
  const project = createProject({
    'vitest.config.ts': `export default { test: { projects: ['packages/*'] } }`,
    ...inPackage('a', '{ trials: 1, maxCost: 5 }'),
    ...inPackage('evals', '{ trials: 2, maxCost: 2 }'),
    'packages/other/other.eval.ts': `throw new Error('no config asks for this file')`,
  })

  const both = await project.evals({}, ['--project', 'a', '-u'])
  expect([both.code, both.output]).toEqual([0, expect.stringMatching(/Test Files +4 passed/)])
  expect([project.runIds().length, scores(project), totals(project.summary()).scored]).toEqual([
    1,
    { a: 1, evals: 1 },
    3,
  ])
  expect(project.manifest().options.maxCost).toBe(2)
  expect(server.requests.map(({ body, headers }) => `${body.model} ${headers.authorization}`).sort()).toEqual(
    ['a', 'evals', 'evals'].map((name) => `model-${name} Bearer ${KEY}${name}`),
  )

  rmSync(project.path('packages/evals/evals/one.eval.ts'))
  const { code, flat } = await project.command(['run'])
  expect([code, scores(project), server.requests.length]).toEqual([1, { a: 1 }, 3])
  expect(flat).toContain('packages/evals/evals/one.eval.ts, is gone')
})
