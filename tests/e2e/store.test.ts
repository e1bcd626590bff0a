import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text as textOf } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { evalFile, totals } from '../support/evals.js'
import { createLocalProject } from '../support/local-project.js'
import { createProject, modules } from '../support/project.js'
import { KEY, startServer } from '../support/server.js'

test('two Vitest processes share a project, a manifest says where its run came from, and git sees none of it', async () => {
  let release = () => {}
  const bothAsked = new Promise<void>((resolve) => (release = resolve))
  const server = await startServer(async ({ index }) => {
    // Each process has four requests in flight at most, so a fifth shows that both are running.
    if (index === 4) release()
    await bothAsked
    return 'ok'
  })
  const project = createProject({
    'a.eval.ts': evalFile({ models: `[openai('m', { temperature: 0.3 })]`, count: 20, trials: 2 }),
  })
  const git = (...args) => execFileSync('git', args, { cwd: project.dir, encoding: 'utf8', stdio: 'pipe' }).trim()
  git('init')
  git('add', '.')
  git('-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '-m', 'Start')

  const env = { ...server.env, PROMPTBENCH_CONCURRENCY: '4', PROMPTBENCH_SEED: '7' }
  const results = await Promise.all([project.evals(env), project.evals(env)])
  expect(results.map(({ code }) => code)).toEqual([0, 0])
  expect(project.runIds().map((id) => totals(project.summary(id)).scored)).toEqual([40, 40])
  expect(project.runIds().flatMap((id) => project.summary(id).warnings)).toEqual([])
  expect(project.cacheEntries().map((name) => JSON.parse(project.read(name)).answer.text)).toEqual(Array(40).fill('ok'))

  const [hash, version, time] = [/^[0-9a-f]{32}$/, /^\d+\.\d+\.\d+/, /^\d{4}-.*Z$/].map((form) =>
    expect.stringMatching(form),
  )
  expect(project.manifest()).toMatchObject({
    formatVersion: 1,
    id: project.runIds()[1],
    startedAt: time,
    finishedAt: time,
    seed: 7,
    git: { commit: git('rev-parse', 'HEAD'), dirty: false },
    versions: { promptbench: version, openai: version, vitest: version, prices: version, node: process.versions.node },
    invocation: { config: 'vitest.config.ts', files: ['a.eval.ts'], overrides: { seed: 7 } },
    evals: [
      {
        name: 'demo',
        hashes: { config: hash, dataset: hash, prompts: { a: hash } },
        models: [{ id: 'm', returned: ['m-2026'], settings: { temperature: 0.3 } }],
      },
    ],
  })
  expect(git('status', '--porcelain')).not.toContain('.promptbench')
  expect(project.stored()).not.toContain(KEY)
})

test.skipIf(process.platform === 'win32')('a full disk stops the run, and no reply is bought twice', async () => {
  const server = await startServer(() => 'ok'.padEnd(20_000))
  const project = createLocalProject({ 'a.eval.ts': evalFile({ count: 40 }) })
  const vitest = [process.execPath, join(modules, 'vitest/vitest.mjs'), 'run', '--project', 'evals']
  // In blocks of 512 or 1,024 bytes, by shell: either way less than the replies take.
  const child = spawn('sh', ['-c', 'ulimit -f 400 && exec "$@" 2>&1', 'sh', ...vitest], {
    cwd: project.dir,
    env: { ...server.env, HOME: project.dir, NO_COLOR: '1', COLUMNS: '400', PROMPTBENCH_CONCURRENCY: '2' },
  })
  const [output, [code]] = await Promise.all([textOf(child.stdout), once(child, 'close')])
  expect(code, output).toBe(1)
  expect(output.replace(/\s+/g, ' ')).toContain('trials.jsonl could not be written')
  expect(server.requests.length).toBeLessThan(30)
  expect(project.summary().status).toBe('incomplete')

  expect((await project.command(['resume'], server.env)).code).toBe(0)
  expect(totals(project.summary()).scored).toBe(40)
  expect(server.requests).toHaveLength(40)
})
