import type { EvalSummary } from '../../src/analysis/summary.js'
import * as digest from '../view/digest.js'
import { clip, MARKS, type Page } from './page.js'

const SHORT_GROUPS = 4
const INDENT = ' '.repeat('−0.000  '.length)

/** Two lines a cause, so that the short form stays within about ten. */
export function printDigest(page: Page, summary: EvalSummary, isLong: boolean): void {
  const groups = summary.digest.groups.slice(0, isLong ? undefined : SHORT_GROUPS)
  if (!groups[0]) return
  const room = page.width - INDENT.length
  page.heading({ text: digest.DIGEST_TITLE, tone: 'bold' }, digest.describeDigest(summary, groups.length))
  for (const group of groups) {
    const cause = clip(digest.describeGroup(group, room), room)
    page.line({ text: `${digest.formatLoss(group)}  `, tone: 'yellow' }, { text: cause })
    page.line({ text: INDENT }, { text: clip(digest.describeExample(summary, group, room), room), tone: 'dim' })
  }
  const advice = digest.adviceOn(groups)
  if (advice) page.item(MARKS.finding, advice)
  const common = digest.failedByAllSentence(summary, isLong ? 20 : 3)
  if (common) page.item(MARKS.warning, common)
  page.text({ text: `To read a case: ${digest.showCommand(groups[0].example.case)}`, tone: 'dim' })
}
