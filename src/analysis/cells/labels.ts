import { groupBy, sumOf } from '../../core/collections.js'
import type { Label } from '../../core/records.js'

/** What the reviewers of one kind gave a reply: their mean, when there are several. */
interface Review {
  score: number
  note: string
  source: Label['source']
}

type Reviews = Partial<Record<Label['source'], Review>>

export type LabelLookup = (caseId: string, replyHash: string, criterion: string) => Reviews

/** People's and models' labels are never averaged together, since only the first are a ground truth. */
export function indexLabels(labels: readonly Label[]): LabelLookup {
  const byReply = groupBy(labels, (label) => `${label.case}\0${label.reply}\0${label.criterion}`)
  return (caseId, replyHash, criterion) => {
    const found = byReply.get(`${caseId}\0${replyHash}\0${criterion}`)
    return found ? { person: reviewBy('person', found), model: reviewBy('model', found) } : {}
  }
}

function reviewBy(source: Label['source'], labels: Label[]): Review | undefined {
  const own = labels.filter((label) => label.source === source).sort((a, b) => a.score - b.score)
  if (own.length === 0) return undefined
  return {
    score: sumOf(own, ({ score }) => score) / own.length,
    note: own.flatMap((label) => label.note || []).join('; '),
    source,
  }
}
