import type { CriterionScore } from '../../src/analysis/cells/scores.js'
import { markSimulated } from '../../src/analysis/wording.js'
import { groupBy } from '../../src/core/collections.js'
import type { CaseDetails, CellDetails, TrialDetails } from '../view/case.js'
import { describeFile, outline, type Turn } from '../view/transcript.js'
import { shortScore, TRIAL_OUTCOMES, TRIAL_STATES, trialsTitle } from '../view/trials.js'
import { MARKS, Page, type TerminalOptions } from './page.js'

const BAR = { text: '│ ', tone: 'dim' } as const

/** Cases whole: what was asked, and each cell's replies with their scores and reasons. Equal replies are shown once. */
export function renderCases(cases: readonly CaseDetails[], options: TerminalOptions): string {
  const page = new Page(options)
  for (const { title, id, eval: name, category, tags, input, expected, cells } of cases) {
    const notes = [name, title !== id && id, ...new Set([category, ...tags])]
    page.heading({ text: `Case ${title}`, tone: 'bold' }, notes.filter(Boolean).join(' · '))
    printTurn(page, { title: 'Input', text: outline(input) })
    if (expected !== null) printTurn(page, { title: 'Expected', text: outline(expected) })
    for (const [prompt, own] of groupBy(cells, (cell) => cell.prompt)) {
      const { rendered } = own[0]!
      if (rendered.length > 0) page.heading({ text: `Prompt ${prompt}`, tone: 'cyan' })
      for (const turn of rendered) printTurn(page, turn)
      for (const cell of own) printCell(page, cell)
    }
  }
  return page.toString()
}

function printCell(page: Page, { prompt, model, simulated, score, trials }: CellDetails): void {
  const title = markSimulated(`${prompt} on ${model}`, simulated)
  page.heading({ text: title, tone: 'cyan' }, `score ${shortScore(score)}`)
  for (const alike of groupBy(trials, (one) => JSON.stringify({ ...one, trial: 0 })).values()) {
    printTrial(page, alike[0]!, trialsTitle(alike.map(({ trial }) => trial)))
  }
}

function printTrial(page: Page, trial: TrialDetails, title: string): void {
  const { state, score, outcome, text, error, criteria, transcript } = trial
  const notes = [
    score !== null && shortScore(score),
    state !== 'scored' && TRIAL_STATES[state],
    outcome !== null && outcome !== 'answered' && TRIAL_OUTCOMES[outcome],
  ]
  page.line({ text: title, tone: 'bold' }, { text: `  ${notes.filter(Boolean).join(' · ')}` })
  for (const turn of transcript ?? []) printTurn(page, turn)
  if (text !== null && transcript?.at(-1)?.text !== text) {
    if (transcript) page.line({ text: 'graded reply', tone: 'dim' })
    printQuote(page, text)
  }
  if (error !== null) page.item(MARKS.failed, error)
  for (const result of criteria) printResult(page, result)
}

function printResult(page: Page, result: CriterionScore): void {
  const { name, state } = result
  const isMet = state === 'scored' && result.score >= 1
  const mark = isMet ? MARKS.passed : state === 'scored' || state === 'error' ? MARKS.failed : MARKS.undecided
  const reason = 'reason' in result && result.reason ? `: ${result.reason}` : ''
  const value = state === 'scored' ? shortScore(result.score) : TRIAL_STATES[state]
  page.item(mark, `${name} ${value}${reason}`, { tone: isMet ? 'dim' : undefined })
}

function printTurn(page: Page, { title, text, files = [] }: Turn): void {
  page.line({ text: title, tone: 'dim' })
  if (text !== '' || files.length === 0) printQuote(page, text)
  for (const file of files) page.line(BAR, { text: describeFile(file), tone: 'dim' })
}

/** Keeps the text's own lines and leaves wrapping to the terminal, so that what is copied is what was said. */
function printQuote(page: Page, text: string): void {
  if (text === '') return page.line(BAR, { text: '(no text)', tone: 'dim' })
  for (const line of text.trimEnd().split(/\r\n?|\n/)) page.line(BAR, { text: line })
}
