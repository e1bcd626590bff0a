import { DefaultReporter, type TestCase, type TestModuleState, type Vitest } from 'vitest/node'
import { isEvals } from './project.js'

/** A line at the foot of the terminal that is redrawn in place. */
export interface LiveLine {
  show(text: string): void
  clear(): void
}

/**
 * Vitest's default reporter lists every slow test, and every test of a file in which one fails: hundreds of lines for
 * one eval. This one leaves out the cases that did not fail, and is the same for everything else.
 */
class QuietReporter extends DefaultReporter implements LiveLine {
  private isShowing = false

  show(text: string): void {
    this.ctx.logger.outputStream.write(`\r${text}\x1B[K`)
    this.isShowing = true
  }

  clear(): void {
    if (this.isShowing) this.ctx.logger.outputStream.write('\r\x1B[K')
    this.isShowing = false
  }

  override log(...messages: unknown[]): void {
    this.clear()
    super.log(...messages)
  }

  override error(...messages: unknown[]): void {
    this.clear()
    super.error(...messages)
  }

  override onUserConsoleLog(...args: Parameters<DefaultReporter['onUserConsoleLog']>): void {
    this.clear()
    super.onUserConsoleLog(...args)
  }

  protected override printTestCase(moduleState: TestModuleState, test: TestCase): void {
    const isOurs = isEvals(test.project) && test.meta().promptbench !== undefined
    if (!isOurs || test.result().state === 'failed') super.printTestCase(moduleState, test)
  }
}

/** Gives the live line when the terminal's foot is ours to use: only evals run, and no other reporter draws there. */
export function quietenDefaultReporter(vitest: Vitest): LiveLine | undefined {
  const { reporters } = vitest.config
  const index = reporters.findIndex((reporter) => Array.isArray(reporter) && reporter[0] === 'default')
  if (index < 0) return undefined
  const [, options] = reporters[index] as [string, object]
  const isAlone = vitest.projects.every(isEvals)
  const reporter = new QuietReporter(isAlone ? { ...options, summary: false } : options)
  reporters[index] = reporter
  return isAlone && reporter.isTTY ? reporter : undefined
}
