import { messageOf, UserError } from '../core/errors.js'
import type { Grade } from './grade.js'
import { isRecord } from '../core/values.js'
import { isText } from './misuse.js'
import { show } from './subject.js'

/**
 * Reads a number, `{ score, reason? }` or an autoevals-style result. Any other value is no score, and gives `undefined`.
 * A scorer that failed or gave a score outside 0..1 throws: to count it as 0 would blame the model.
 */
export function fromScorerResult(value: unknown, source = 'The scorer'): Grade | undefined {
  if (typeof value === 'number') return fromScorerResult({ score: value }, source)
  if (!isRecord(value) || !('score' in value)) return undefined

  const { name, score, reason, metadata, error } = value
  const scorer = isText(name) ? `The scorer ${name}` : source
  if (error) {
    const message = messageOf(isRecord(error) ? (error.message ?? show(error)) : error)
    throw new Error(`${scorer} failed: ${message}`, { cause: error })
  }
  if (typeof score !== 'number' || !(score >= 0 && score <= 1)) {
    throw new UserError(`${scorer} gave ${show(score)}, but a score is a number from 0 to 1.`)
  }
  const why = [reason, isRecord(metadata) && metadata.rationale].find(isText) ?? `scored ${Number(score.toFixed(3))}`
  return { score, reason: isText(name) ? `${name}: ${why}` : why }
}
