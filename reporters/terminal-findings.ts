import { groupBy } from '../src/analysis/collections.js'
import type { EvalSummary, Regression, StatusReason } from '../src/analysis/summary.js'
import { counted, describeAgreement, describeErrors, describeJudge, formatScore, listed } from './format.js'
import { MARKS, type Page, type Span } from './terminal-page.js'

/** Of one kind of finding, in the short report. */
const MOST_ITEMS = 4
const MOST_LINES = 4

/** All that follows an eval's table. The short form folds what is alike, so that the table stays on the screen. */
export function printFindings(
  page: Page,
  summary: EvalSummary,
  reasons: readonly StatusReason[],
  isLong: boolean,
): void {
  const items = (mark: Span, texts: string[]): void => {
    const shown = isLong || texts.length <= MOST_ITEMS ? texts : texts.slice(0, MOST_ITEMS - 1)
    for (const text of shown) page.item(mark, text, { mostLines: isLong ? Infinity : MOST_LINES })
    if (shown.length < texts.length)
      page.item(mark, `and ${texts.length - shown.length} more; see \`promptbench analyze\`.`, { tone: 'dim' })
  }
  const messages = (kind: StatusReason['kind']): string[] =>
    reasons.filter((reason) => reason.eval === summary.name && reason.kind === kind).map(({ message }) => message)
  const onModel = (model: string): string => (summary.models.length > 1 ? ` on ${model}` : '')

  page.gap()
  if (summary.acrossModels && (isLong || summary.acrossModels.best !== 'cannot-tell')) {
    page.item(MARKS.finding, summary.acrossModels.reason)
  }
  items(
    MARKS.finding,
    summary.pairwise.map(({ judge, model, reason }) => `Judge ${judge}${onModel(model)}: ${reason}`),
  )
  printGates(page, summary, isLong)
  printRegressions(page, summary, isLong)
  items(MARKS.failed, messages('required'))
  items(MARKS.failed, messages('errors'))
  items(MARKS.warning, describeErrors(summary))
  const warnings = summary.caveats.filter(({ level }) => level === 'warning')
  for (const alike of groupBy(warnings, ({ kind }) => kind).values())
    items(
      MARKS.warning,
      alike.map(({ message }) => message),
    )
  items(MARKS.warning, summary.warnings)
  const notes = [
    ...summary.pairwiseJudges.map(describeJudge),
    ...summary.judgeAgreement.map(describeAgreement),
    ...summary.caveats.filter(({ level }) => level === 'note').map(({ message }) => message),
  ]
  for (const note of notes) page.item(MARKS.note, note, { tone: 'dim' })
}

function printGates(page: Page, { gates, models }: EvalSummary, isLong: boolean): void {
  const reasonOf = ({ status, reason }: EvalSummary['gates'][number]): string =>
    status === 'passed' && !isLong ? '' : reason
  for (const alike of groupBy(gates, (gate) => `${gate.name}\0${gate.status}\0${reasonOf(gate)}`).values()) {
    const gate = alike[0]!
    const where = models.length > 1 ? ` on ${listed(alike.map(({ model }) => model))}` : ''
    const verb = gate.status === 'undecided' ? 'is undecided' : gate.status
    const reason = reasonOf(gate)
    page.item(MARKS[gate.status], `Gate "${gate.name}" ${verb}${where}${reason ? `: ${reason}` : '.'}`, {
      mostLines: isLong ? Infinity : 2 * MOST_LINES,
    })
  }
}

function printRegressions(page: Page, { regressions }: EvalSummary, isLong: boolean): void {
  const isQuiet = ({ kind, accepted }: Regression): boolean => !accepted && (kind === 'held' || kind === 'not-measured')
  const quiet = !isLong && regressions.filter(isQuiet).length > 1 ? regressions.filter(isQuiet) : []
  const print = (mark: (one: Regression) => Span, said: { one: Regression; text: string }[]): void => {
    for (const alike of groupBy(said, ({ one, text }) => `${one.status}\0${text}`).values()) {
      const cells = alike.map(({ one }) => `${one.prompt} on ${one.model}`)
      const where = alike.length > 1 && alike.length === regressions.length ? 'all cells' : listed(cells, 3)
      page.item(mark(alike[0]!.one), `Baseline, ${where}: ${alike[0]!.text}`)
    }
  }

  print(
    ({ status, accepted }) => (accepted ? MARKS.warning : MARKS[status]),
    regressions.filter((one) => !quiet.includes(one)).map((one) => ({ one, text: one.reason })),
  )
  const held = quiet.filter(({ kind }) => kind === 'held')
  const changes = held.flatMap(({ change }) => change ?? [])
  const blindest = changes.toSorted((a, b) => b.mde - a.mde)[0]
  if (blindest) {
    const missed = `A drop under ${formatScore(blindest.mde)} could have been missed; ${counted(blindest.trialsToHalve, 'trial')} a case would halve that.`
    page.item(MARKS.passed, `Baseline: no regression found in ${counted(held.length, 'cell')}. ${missed}`)
  }
  if (quiet.length > held.length) {
    page.item(
      MARKS.passed,
      `Baseline: ${counted(quiet.length - held.length, 'cell')} not measured again, since every reply came from the cache.`,
    )
  }
  print(
    () => MARKS.warning,
    quiet.flatMap((one) => one.warnings.map((text) => ({ one, text }))),
  )
}
