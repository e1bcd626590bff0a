import type { Evidence } from '../../src/store/evidence.js'
import { hasFailed } from '../view/case.js'
import { counted, formatCount, sentences } from '../view/format.js'
import { fillSlot, type Slot } from './details.js'
import { type Files, MOST_FILE_MB } from './files.js'
import { Texts } from './texts.js'

/** Past either of the first two, a report keeps every score but only some of the texts. */
const MOST_TRIALS = 20_000
const MOST_CHARACTERS = 16_000_000
const LONGEST_TEXT = 200_000
const SHORTEST_CUT = 4000
/** Failures leave a little room, since they are hard to read without a good reply beside them. */
const FAILURES_SHARE = 0.9

/** Fills as many slots as fit, failures first, and says what was left out. */
export function fillSlots(slots: Slot[], evidence: Evidence, files: Files): { texts: Texts; omissions: string | null } {
  const fairShare = Math.floor((0.8 * MOST_CHARACTERS) / slots.length / 1000) * 1000
  const isTight = evidence.characters > MOST_CHARACTERS
  const texts = new Texts(isTight ? Math.min(LONGEST_TEXT, Math.max(SHORTEST_CUT, fairShare)) : LONGEST_TEXT)
  let kept = 0
  const fill = (queue: Slot[], share: number): void => {
    for (const slot of queue) {
      if (kept >= share * MOST_TRIALS || texts.characters >= share * MOST_CHARACTERS) return
      if (slot.shown.detail) continue
      fillSlot(slot, evidence, texts, files)
      kept++
    }
  }
  const failures = spreadOut(slots.filter(({ score }) => hasFailed(score)))
  const others = spreadOut(slots.filter(({ score }) => !hasFailed(score)))
  fill(failures, FAILURES_SHARE)
  fill(others, 1)
  fill(failures, 1)

  const omissions = sentences(
    kept < slots.length &&
      `This report holds the replies of at most ${formatCount(MOST_TRIALS)} trials, in ${MOST_CHARACTERS / 1e6} million characters. It keeps ${keptOf(failures)} that failed or erred, and a sample of the rest: ${keptOf(others)}.`,
    texts.hasShortened && `Texts over ${formatCount(texts.longest)} characters are cut in the middle.`,
    files.hasLeftOut && `Pictures and PDFs past ${MOST_FILE_MB} MB are only named.`,
  )
  return {
    texts,
    omissions: omissions ? `${omissions} Scores count every trial, and trials.jsonl has every text whole.` : null,
  }
}

function keptOf(slots: Slot[]): string {
  const kept = slots.filter(({ shown }) => shown.detail).length
  return `${kept === slots.length ? 'all' : `${formatCount(kept)} of`} ${counted(slots.length, 'trial')}`
}

/**
 * Regressed cases and errors first. Then one trial of every case in every cell before a second of any, with the cases
 * in a scattered order that is the same for all cells, so that what is kept can be read side by side.
 */
function spreadOut(slots: Slot[]): Slot[] {
  let turn = 0
  const keyed = slots.map((slot, at) => {
    const before = slots[at - 1]
    const isSameCase =
      before?.testCase === slot.testCase && before.id.prompt === slot.id.prompt && before.id.model === slot.id.model
    turn = isSameCase ? turn + 1 : 0
    const urgency = slot.isRegressed ? 0 : slot.score.state === 'error' && turn === 0 ? 1 : 2
    const scatter = (slot.row * Math.SQRT2) % 1
    return { slot, urgency, order: turn + scatter }
  })
  return keyed.sort((a, b) => a.urgency - b.urgency || a.order - b.order).map(({ slot }) => slot)
}
