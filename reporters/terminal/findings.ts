import { groupBy } from '../../src/core/collections.js'
import type { EvalSummary, GateSummary, Regression } from '../../src/analysis/summary.js'
import type { StatusReason } from '../../src/analysis/status.js'
import { counted, describeAgreement, describeErrors, describeJudge, formatScore, listed } from '../view/format.js'
import { MARKS, type Page, type Span } from './page.js'

/** Of one kind of finding, in the short report. */
const MOST_ITEMS = 3
const MOST_LINES = 4

type PrintItems = (mark: Span, texts: string[], mostLines?: number) => void

/** All that follows an eval's table. The short form folds what is alike, so that the table stays on the screen. */
export function printFindings(
  page: Page,
  summary: EvalSummary,
  reasons: readonly StatusReason[],
  isLong: boolean,
): void {
  const items: PrintItems = (mark, texts, mostLines = MOST_LINES) => {
    const shown = isLong || texts.length <= MOST_ITEMS ? texts : texts.slice(0, MOST_ITEMS - 1)
    for (const text of shown) page.item(mark, text, { mostLines: isLong ? Infinity : mostLines })
    if (shown.length < texts.length) {
      page.item({ text: ' ' }, `and ${texts.length - shown.length} more; see \`promptbench analyze\`.`, { tone: 'dim' })
    }
  }
  const messages = (kind: StatusReason['kind']): string[] =>
    reasons.filter((reason) => reason.eval === summary.name && reason.kind === kind).map(({ message }) => message)
  const onModel = (model: string): string => (summary.models.length > 1 ? ` on ${model}` : '')
  const { acrossModels, pairwise, caveats, regressions } = summary

  page.gap()
  if (acrossModels && (isLong || acrossModels.best !== 'cannot-tell')) page.item(MARKS.finding, acrossModels.reason)
  for (const { judge, model, reason } of pairwise)
    page.item(MARKS.finding, `Judge ${judge}${onModel(model)}: ${reason}`)
  printGates(page, summary, isLong)
  printRegressions(items, regressions, isLong)
  items(MARKS.failed, messages('required'))
  items(MARKS.failed, messages('errors'))
  items(MARKS.warning, describeErrors(summary))
  const warnings = caveats.filter(({ level }) => level === 'warning')
  for (const alike of groupBy(warnings, ({ kind }) => kind).values())
    items(
      MARKS.warning,
      alike.map(({ message }) => message),
    )
  for (const warning of summary.warnings) page.item(MARKS.warning, warning)
  const notes = [
    ...summary.pairwiseJudges.map(describeJudge),
    ...summary.judgeAgreement.map(describeAgreement),
    ...caveats.filter(({ level }) => level === 'note').map(({ message }) => message),
  ]
  for (const note of notes) page.item(MARKS.note, note, { tone: 'dim' })
}

function printGates(page: Page, { gates, models }: EvalSummary, isLong: boolean): void {
  const reasonOf = ({ status, reason }: GateSummary): string => (status === 'passed' && !isLong ? '' : reason)
  for (const alike of groupBy(gates, (gate) => `${gate.name}\0${gate.status}\0${reasonOf(gate)}`).values()) {
    const gate = alike[0]!
    const where = models.length > 1 ? ` on ${listed(alike.map(({ model }) => model))}` : ''
    const verb = gate.status === 'undecided' ? 'is undecided' : gate.status
    const text = `Gate "${gate.name}" ${verb}${where}${reasonOf(gate) ? `: ${reasonOf(gate)}` : '.'}`
    page.item(MARKS[gate.status], text, { mostLines: isLong ? Infinity : 2 * MOST_LINES })
  }
}

function printRegressions(items: PrintItems, regressions: Regression[], isLong: boolean): void {
  const isQuiet = ({ kind, accepted }: Regression): boolean => !accepted && (kind === 'held' || kind === 'not-measured')
  const quiet = !isLong && regressions.filter(isQuiet).length > 1 ? regressions.filter(isQuiet) : []
  const foldAlike = (said: { one: Regression; text: string }[]): string[] =>
    [...groupBy(said, ({ text }) => text)].map(([text, alike]) => {
      const cells = alike.map(({ one }) => `${one.prompt} on ${one.model}`)
      return `Baseline, ${alike.length > 1 && alike.length === regressions.length ? 'all cells' : listed(cells, 3)}: ${text}`
    })

  const loud = regressions
    .filter((one) => !quiet.includes(one))
    .sort((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'))
  for (const alike of groupBy(loud, ({ kind, accepted }) => `${kind} ${accepted}`).values()) {
    const { accepted, status } = alike[0]!
    items(
      accepted ? MARKS.warning : MARKS[status],
      foldAlike(alike.map((one) => ({ one, text: one.reason }))),
      Infinity,
    )
  }
  items(MARKS.passed, describeQuiet(quiet))
  items(MARKS.warning, foldAlike(quiet.flatMap((one) => one.warnings.map((text) => ({ one, text })))), Infinity)
}

/** Speaks for all the cells that held by the one in which the largest drop could hide. */
function describeQuiet(quiet: Regression[]): string[] {
  const held = quiet.flatMap(({ kind, change }) => (kind === 'held' && change ? change : []))
  const blindest = held.toSorted((a, b) => b.mde - a.mde)[0]
  const cached = quiet.length - held.length
  return [
    blindest &&
      `Baseline: no regression found in ${counted(held.length, 'cell')}. A drop under ${formatScore(blindest.mde)} could have been missed; ${counted(blindest.trialsToHalve, 'trial')} a case would halve that.`,
    cached > 0 && `Baseline: ${counted(cached, 'cell')} not measured again, since every reply came from the cache.`,
  ].filter((text) => typeof text === 'string')
}
