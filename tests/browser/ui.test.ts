import { existsSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { createProject, until } from '../support/project.js'
import { eventually, launch } from './browser.js'

const evals = `
import { describePrompt, expect, fake, gate, trial } from 'vitest-promptbench'
const model = fake({ id: 'm', reply: () => ({ text: 'Pack:\\n- boots\\n- a hat', toolCalls: [{ name: 'weather', arguments: { city: 'Oslo' } }] }) })
describePrompt('trip', { prompts: { a: 'Go to {{ city }}.' }, models: [model], cases: [{ city: 'Oslo' }], trials: 2 }, () => {
  trial('boots', { weight: 3 }, ({ reply }) => expect(reply.text).toContain('boots'))
  trial('gloves', () => ({ score: 0, reason: 'No gloves.' }))
  gate('good enough', ({ a }) => expect(a).toScoreAtLeast(0.5))
})`

test("the Vitest UI shows a case's score, calls and lines, a gate's reason, and the way to the report", async () => {
  const project = createProject({ 'a.eval.ts': evals })
  const { seen } = project.startVitest(['watch', '--ui', '--no-open', '--api.host', '127.0.0.1', '--project', 'evals'])
  await until(() => /\n Run /.test(seen.output))
  const browser = await launch()
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } })
  const address = /http:\/\/127\.0\.0\.1\S+/.exec(seen.output)![0]
  await page.route(
    (url) => url.origin !== new URL(address).origin && url.protocol !== 'file:',
    (route) => route.abort(),
  )
  await page.goto(address)
  const rows = page.getByTestId('file-detail').locator('pre')

  await page.getByText('Oslo · a · m').click()
  await eventually(async () => (await rows.allInnerTexts()).slice(0, 2)).toEqual([
    '0.75 (simulated)',
    expect.stringMatching(/^→ weather\([^]*\nPack:\n- boots\n- a hat\n[^]*✗ gloves 0\.00: No gloves\.$/),
  ])

  await page.getByText('good enough · m').click()
  const { reason } = project.summary().evals[0].gates[0]
  await eventually(async () => (await rows.first().innerText()).replaceAll('\n', ' ')).toBe(reason)
  const report = project.path(project.runDir(), 'report.html')
  expect([await rows.nth(1).innerText(), existsSync(report)]).toEqual([pathToFileURL(report).href, true])

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Download', { exact: true }).click(),
  ])
  await download.saveAs(project.path('saved.html'))
  await page.goto(pathToFileURL(project.path('saved.html')).href)
  await page.getByRole('heading', { name: 'trip' }).waitFor()
})
