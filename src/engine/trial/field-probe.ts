import type { Case } from '../../core/case.js'
import { UserError } from '../../core/errors.js'
import { isRecord } from '../../core/values.js'
import { intercepted, type Relay } from '../intercept/watcher.js'
import type { TestCase } from '../load/config.js'
import type { BlockContext, DeclaredCriterion } from '../load/declared.js'
import { asTestCase } from '../load/make-plan.js'
import { runningBlock, type RunningBlock } from './running-block.js'

/** Stands for a field that is not there. `path` is set when it is a case's field that no case has. */
class Missing {
  constructor(readonly path?: string) {}
}

/**
 * Catches a misspelt field, which makes `undefined` equal `undefined` for every reply. Such a comparison looks just
 * like a literal `toBe(undefined)`, so the block is run once more up to that line, on copies of its case and reply that
 * give a marker for a missing field. Blocks are not given such copies to begin with, since they cannot be cloned.
 */
export class FieldProbe {
  private readonly checked = new Map<DeclaredCriterion, Map<string, Promise<void>>>()

  constructor(private readonly cases: readonly Case[]) {}

  /**
   * Called within a comparison of `undefined` with `undefined`. Rejects if no case has the field behind it. `relay` is a
   * new one, so that the block's scorers get the samples that they have just bought.
   */
  check(criterion: DeclaredCriterion, context: BlockContext, relay: Relay | undefined): Promise<void> {
    const sites = this.checked.get(criterion) ?? new Map<string, Promise<void>>()
    const site = blockSite()
    const checking = sites.get(site) ?? intercepted(relay, () => this.refuseMissing(criterion, context, site))
    this.checked.set(criterion, sites.set(site, checking))
    return checking
  }

  private async refuseMissing(criterion: DeclaredCriterion, context: BlockContext, site: string): Promise<void> {
    let path: string | undefined
    const pending: Promise<unknown>[] = []
    const listener: RunningBlock = {
      unmatched: new Set(),
      record: () => {},
      readsMeasure: () => {},
      track: (promise) => void pending.push(promise),
      consult: async () => ({ score: 1, reason: '' }),
      willCompare(subject, expected) {
        if (blockSite() !== site) return 'skip'
        if (expected instanceof Missing) path = expected.path ?? (subject instanceof Missing ? subject.path : undefined)
        throw new Error('The probe has reached its line.')
      },
    }
    // The block has yet to return, and must not be entered again before it does.
    await Promise.resolve()
    await Promise.allSettled([(async () => runningBlock.run(listener, criterion.block!, this.marked(context)))()])
    await Promise.allSettled(pending)
    if (path === undefined) return
    throw new UserError(
      `No case has \`${path}\`, so undefined was compared with undefined. Check the name of the field.`,
    )
  }

  private marked({ reply, testCase }: BlockContext): BlockContext {
    const rows = this.cases.map(asTestCase)
    const inCase = (path: string[]): Missing | undefined => {
      const has = (row: unknown): boolean => path.reduce(fieldIn, row) !== undefined
      return rows.some(has) ? undefined : new Missing(path.join('.'))
    }
    const inReply = (): Missing => new Missing()
    const marked = withMarkers(testCase, [], inCase) as TestCase
    return {
      testCase: marked,
      input: marked.input,
      expected: marked.expected,
      reply: {
        ...reply,
        value: withMarkers(reply.value, [], inReply),
        json: (schema) => withMarkers(reply.json(schema), [], inReply) as never,
      },
    }
  }
}

function fieldIn(value: unknown, key: string): unknown {
  return (value as Record<string, unknown> | null | undefined)?.[key]
}

function withMarkers(value: unknown, path: string[], markerFor: (path: string[]) => Missing | undefined): unknown {
  if (value === undefined) return markerFor(path)
  if (!Array.isArray(value) && !(isRecord(value) && Object.getPrototypeOf(value) === Object.prototype)) return value
  return new Proxy(Array.isArray(value) ? [...value] : { ...value }, {
    get: (copy, key) =>
      typeof key === 'symbol' || key === 'toJSON' || key === 'then'
        ? Reflect.get(copy, key)
        : withMarkers(Reflect.get(copy, key), [...path, key], markerFor),
  })
}

/** The line that made the assertion: the first frame of the stack that is neither ours nor a package's. */
function blockSite(): string {
  const frames = new Error().stack?.split('\n').slice(1) ?? []
  return (
    frames.find(
      (frame) =>
        !/node_modules|[/\\](src[/\\](engine|authoring)|dist[/\\](src|chunks))[/\\]|\(<anonymous>\)/.test(frame),
    ) ?? ''
  )
}
