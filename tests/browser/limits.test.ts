import { statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { createProject } from '../support/project.js'
import { caseIds, eventually, useBrowser } from './browser.js'

const open = useBrowser()

async function reportOf(source: string): Promise<string> {
  const project = createProject({
    'a.eval.ts': `import { describePrompt, expect, fake, gate, trial } from 'vitest-promptbench'\n${source}`,
  })
  await project.evals()
  return project.path(project.runDir(), 'report.html')
}

test('markup in names, replies and reasons stays text', async () => {
  const markup = `</script><!--<script>document.title='run'</script></noscript></title><img src=x onerror="document.title='run'"> $& &amp; | \`x\``
  const path = await reportOf(`
    const markup = ${JSON.stringify(markup)}
    const model = fake({ id: markup, reply: markup + '\\x1b[31m\\u202e' })
    const cases = [{ id: markup, input: { markup }, tags: [markup, '__proto__'], category: 'constructor' }]
    describePrompt(markup, { prompts: { [markup]: '{{ markup }}', toString: markup }, models: [model], cases, trials: 1 }, () => {
      trial(markup, () => ({ score: 0.5, reason: markup }))
      gate(markup, () => { throw new Error(markup) })
    })`)
  const page = await open(path)
  expect(await page.locator('h1').textContent()).toBe(markup)
  expect(await caseIds(page)).toEqual([markup])
  await page.getByLabel('Rows').selectOption('Tag')
  await page.locator('#cases .tile').first().click()
  expect(await page.locator('.trial pre').first().textContent()).toBe(`${markup}␛[31m\\u202e`)
  expect(await page.locator('.reason').first().textContent()).toBe(markup)
  expect(await page.title()).toContain(markup)
  expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 2])

  const withoutScripts = await open(path, { javaScriptEnabled: false })
  expect(await withoutScripts.locator('h1').textContent()).toContain(markup)
})

test('past its size, a report keeps the failures and a sample of the rest, and says so', async () => {
  const page = await open(
    await reportOf(`
    const cases = Array.from({ length: 100 }, (_, n) => ({ id: 'case-' + n, input: { n } }))
    const model = fake({ reply: ({ input, trial }) => input.n + '/' + trial + ' word'.repeat(1000) + (input.n === 99 && trial === 9 ? ' wrong' : ' right') })
    describePrompt('large', { prompts: { only: '{{ n }}' }, models: [model], cases, trials: 45 }, () => {
      trial('right', ({ reply }) => (reply.text.endsWith('right') ? 1 : 0))
    })`),
  )
  expect(statSync(new URL(page.url())).size).toBeLessThan(18_000_000)
  expect(await page.locator('.checks').innerText()).toMatch(
    /all 1 trial that failed or erred, and a sample of the rest: [\d,]+ of 4,499 trials/,
  )
  expect(await caseIds(page)).toHaveLength(40)
  await page.getByRole('button', { name: 'Show 40 more of 60' }).click()
  await eventually(() => caseIds(page)).toHaveLength(80)

  await page.getByRole('button', { name: /^case-99,/ }).click()
  expect(await page.locator('.trial pre').first().textContent()).toMatch(/^99\/9 word[^]*characters left out[^]*wrong$/)
  while (await page.locator('dialog .more').count()) await page.locator('dialog .more').click()
  expect(await page.locator('.trial').last().innerText()).toMatch(/1\.00\s+Left out to keep this report small/)
})

test('a run in which no eval loads still has a report that says why', async () => {
  const page = await open(await reportOf(`throw new Error('The file is broken.')`))
  expect(await page.locator('.run').innerText()).toMatch(/Failed[^]*The file is broken/)
})
