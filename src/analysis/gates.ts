export { costAtMost, respondsWithin, scoreAtLeast } from './gates-limits.js'
export { beats, noWorseThan, preferredTo } from './gates-paired.js'
export type { GateResult } from './gate-result.js'
export { checkSelection, resultsOf, scoreExtremes, whyUndecided, type Results, type Selection } from './selection.js'
