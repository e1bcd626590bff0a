import { cpSync, renameSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { evalFile, evalSource } from '../support/evals.js'
import { createLocalProject } from '../support/local-project.js'
import { startServer } from '../support/server.js'

const prompts = `{ a: 'A {{ n }}', b: 'B {{ n }}' }`
const evals = (least = 0.9) =>
  evalFile({
    prompts,
    count: 8,
    trials: 2,
    body: `trial('ok', ({ reply }) => expect(reply.text).toBe('ok'))
      gate('a holds', ({ a }) => expect(a).toScoreAtLeast(0.5))
      gate('b holds', ({ b }) => expect(b).toScoreAtLeast(${least}))`,
  }) + evalSource({ name: 'tiny', prompts: `{ t: 'T {{ n }}' }`, count: 1 })

let server: Awaited<ReturnType<typeof startServer>>
let machines: ReturnType<typeof createLocalProject>
let shardCodes: (number | null)[]
const folder = (index: number) => machines.path(`m${index}/.promptbench`)

// Three shards of one file, whose second eval has a single case.
beforeAll(async () => {
  server = await startServer(({ text }) => (/^B [0-3]/.test(text) ? 'no' : 'ok'), { keep: true })
  machines = createLocalProject({ 'a.eval.ts': evals() }, { keep: true })
  shardCodes = []
  for (const index of [1, 2, 3]) {
    const env = { ...server.env, CI: '1' }
    // Vitest by itself would give the last shard no file.
    const done =
      index === 3
        ? machines.spawned.evals(env, ['--shard=3/3'])
        : machines.command(['run', '--shard', `${index}/3`], env)
    shardCodes.push((await done).code)
    machines.write(`m${index}/README`, '')
    renameSync(machines.path('.promptbench'), folder(index))
  }
})
afterAll(async () => {
  machines.remove()
  await server.close()
})

const withoutBookkeeping = (summary) =>
  JSON.parse(JSON.stringify({ ...summary, id: '', requests: '' }, (key, value) => (key === 'spending' ? '' : value)))

test('shards share out the cases and decide no gate; their merge is the unsharded run', async () => {
  expect(shardCodes).toEqual([0, 0, 0])
  expect(server.requests).toHaveLength(33)

  const project = createLocalProject({ 'a.eval.ts': evals() })
  const env = { OPENAI_BASE_URL: server.url, CI: '1' }
  const [third] = JSON.parse((await machines.command(['runs', '--root', 'm3', '--json'])).stdout)
  expect(third).toMatchObject({ status: 'incomplete', shard: { index: 3, count: 3 } })
  const merge = await project.spawned.command(
    ['merge', `${folder(3)}/runs/${third.id}`, folder(1), machines.path('m2'), '--json'],
    env,
  )
  expect(merge.code, merge.output).toBe(1)
  const merged = JSON.parse(merge.stdout)
  expect(merged.evals[0].gates.map(({ status }) => status)).toEqual(['passed', 'failed'])
  expect(project.manifest()).toMatchObject({ origin: { command: 'merge' }, invocation: { shard: null } })

  // Offline, so it passes only on the cache entries that the merge carried over.
  await project.evals({ ...env, PROMPTBENCH_OFFLINE: '1' })
  expect(project.runIds()).toHaveLength(2)
  expect(withoutBookkeeping(merged)).toEqual(withoutBookkeeping(project.summary()))
  expect(server.requests).toHaveLength(33)
})

test('merge -u writes baselines, from one folder that holds older runs too', async () => {
  const project = createLocalProject({ 'a.eval.ts': evals(0.1) })
  for (const index of [1, 2, 3]) cpSync(folder(index), project.path('.promptbench'), { recursive: true })
  cpSync(project.path(project.runDir()), project.path(project.runDir('0-older')), { recursive: true })
  project.write(`${project.runDir('0-older')}/trials.jsonl`, '')

  const merge = await project.command(['merge', '.', '-u'], server.env)
  expect(merge.code, merge.output).toBe(0)
  expect(JSON.parse(project.read('__baselines__/demo.json')).cells[0].cases).toHaveLength(8)
  expect(project.exists('__baselines__/tiny.json')).toBe(true)
})

test('a missing or overlapping shard, or one from another plan, fails with one message', async () => {
  const project = createLocalProject({ 'a.eval.ts': evals() })
  const refusal = async (...folders) => {
    const { code, stdout, stderr } = await project.command(['merge', ...folders], server.env)
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
    return stderr.split('\n').filter((line) => line && !/^Shard \d of/.test(line))
  }
  expect(await refusal(folder(1), folder(3))).toEqual([expect.stringContaining('Shard 2/3 is missing')])
  expect(await refusal(folder(1), folder(2), folder(2), folder(3))).toEqual([expect.stringMatching(/2\/3.*overlaps/)])
  expect(await refusal(folder(1), '.')).toEqual([expect.stringContaining('no run that was made with --shard')])

  // The restored cache of the machine that ran shard 3 has an older shard 1.
  for (const index of [1, 3]) cpSync(folder(index), project.path('restored'), { recursive: true })
  expect(await refusal('restored', folder(2))).toEqual([expect.stringContaining('Shard 1/3 is missing')])

  const other = createLocalProject({ 'a.eval.ts': evals().replace('B {{', 'Other {{') })
  await other.command(['run', '--shard', '2/3'], server.env)
  expect(await refusal(folder(1), other.dir, folder(3))).toEqual([
    expect.stringContaining('Shard 2 ran another plan of the eval "demo": prompt "b" was edited'),
  ])
  const { invocation, ...manifest } = other.manifest()
  const resplit = { ...manifest, invocation: { ...invocation, shard: { index: 2, count: 2 } } }
  other.write(`${other.runDir()}/manifest.json`, JSON.stringify(resplit))
  expect(await refusal(folder(1), other.dir)).toEqual([expect.stringContaining('another split')])
  expect(project.runIds()).toEqual([])
})
