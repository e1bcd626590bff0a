import type { EvalSummary } from '../../src/analysis/summary.js'
import * as digest from '../view/digest.js'
import { blocks, escapeMarkdown } from './text.js'

const SHORT_GROUPS = 4

export function markdownDigest(summary: EvalSummary, isShort: boolean): string {
  const groups = summary.digest.groups.slice(0, isShort ? SHORT_GROUPS : undefined)
  if (groups.length === 0) return ''
  const most = isShort ? 200 : 400
  const items = groups.map(
    (group) =>
      `- **${digest.formatLoss(group)}** ${escapeMarkdown(digest.describeGroup(group, most), 2 * most)}\n` +
      `  - ${escapeMarkdown(digest.describeExample(summary, group, most), 2 * most)}`,
  )
  const common = digest.failedByAllSentence(summary, isShort ? 3 : 20)
  return blocks(
    `### ${digest.DIGEST_TITLE}`,
    digest.describeDigest(summary, groups.length),
    items.join('\n'),
    escapeMarkdown(digest.adviceOn(groups) ?? '', 5 * most),
    common && escapeMarkdown(common, 5 * most),
  )
}
