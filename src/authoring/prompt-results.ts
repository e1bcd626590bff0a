import * as decisions from '../analysis/gates.js'
import { subjects } from './gate-matchers.js'

/** One prompt's results on one model, as a gate sees them. */
export interface PromptResults extends Readonly<decisions.Results> {
  readonly prompt: string
  readonly model: string
  /** The same results, on one criterion alone. */
  criterion(name: string): PromptResults
  /** The same results, on the cases with this tag. */
  tag(name: string): PromptResults
  /** The same results, on the cases in this category. */
  category(name: string): PromptResults
}

/** Throws for a name that the eval does not have, and lists those that it has. */
export function promptResults(selection: decisions.Selection): PromptResults {
  decisions.checkSelection(selection)
  const results: PromptResults = {
    ...decisions.resultsOf(selection),
    prompt: selection.prompt,
    model: selection.model,
    criterion: (criterion) => promptResults({ ...selection, criterion }),
    tag: (tag) => promptResults({ ...selection, tag }),
    category: (category) => promptResults({ ...selection, category }),
  }
  subjects.set(results, { selection, decisions })
  return results
}
