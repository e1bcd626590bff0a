import { scoreEval } from '../../analysis/cells/scores.js'
import { confirmable } from '../../analysis/regression/confirmation.js'
import { walkLadder } from '../../analysis/regression/ladder.js'
import { type Match, matchBaseline } from '../../analysis/regression/match.js'
import { FALSE_ALARMS } from '../../analysis/regression/tests.js'
import type { OldSides } from '../old-sides.js'
import type { Strategy } from './strategy.js'

/** Asks for the trials that the gate's ladder lacks, until every suspect is cleared or one blocks. */
export function confirm(oldSides: Pick<OldSides, 'baseline' | 'isAskable'>): Strategy {
  return (soFar) => {
    const { matches } = matchBaseline(scoreEval(soFar), oldSides.baseline)
    const terms = {
      level: soFar.baseline?.level ?? FALSE_ALARMS,
      isAskable: (match: Match) => oldSides.isAskable(match),
    }
    const { needs } = walkLadder(soFar, confirmable(soFar.plan, matches), terms)
    return { strategy: 'confirm', isExtra: true, batches: needs, isLast: needs.length === 0 }
  }
}
