import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core'
import { afterAll, expect, onTestFinished } from 'vitest'

function chromiumPath(): string {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((dir) => join(dir, 'chromium'))
  const path = process.env.CHROMIUM_PATH ?? onPath.find(existsSync)
  if (!path) throw new Error('There is no chromium on PATH. Install it, or set CHROMIUM_PATH.')
  return path
}

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath(), args: ['--disable-gpu', '--disable-quic'] })
}

/** One browser for a test file. A test fails if a page that it opened logs anything, or asks for anything but itself. */
export function useBrowser(): (path: string, options?: BrowserContextOptions) => Promise<Page> {
  let browser: Promise<Browser> | undefined
  afterAll(async () => (await browser)?.close())
  return async (path, options = {}) => {
    browser ??= launch()
    const page = await (await browser).newPage({ viewport: { width: 1280, height: 800 }, ...options })
    const url = pathToFileURL(path).href
    const faults: string[] = []
    page.on('console', (message) => faults.push(`console: ${message.text()}`))
    page.on('pageerror', (error) => faults.push(`error: ${error.message}`))
    page.on('request', (request) => request.url().split('#')[0] !== url && faults.push(`request: ${request.url()}`))
    onTestFinished(async () => {
      await page.close()
      expect(faults).toEqual([])
    })
    await page.goto(url)
    return page
  }
}

/** Waits for the page to draw, which it does a moment after an event. */
export function eventually<T>(read: () => Promise<T>) {
  return expect.poll(read, { timeout: 20_000 })
}

export function caseIds(page: Page): Promise<string[]> {
  return page.locator('#cases .case-label .name').allTextContents()
}
