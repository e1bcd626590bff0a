import { checkSelection, type Results, resultsOf, type Selection } from '../analysis/gates.js'

const selections = new WeakMap<object, Selection>()

/** One prompt's results on one model, as a gate sees them. */
export interface PromptResults extends Readonly<Results> {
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
export function promptResults(selection: Selection): PromptResults {
  checkSelection(selection)
  const results: PromptResults = {
    ...resultsOf(selection),
    prompt: selection.prompt,
    model: selection.model,
    criterion: (criterion) => promptResults({ ...selection, criterion }),
    tag: (tag) => promptResults({ ...selection, tag }),
    category: (category) => promptResults({ ...selection, category }),
  }
  selections.set(results, selection)
  return results
}

export function selectionOf(value: unknown, matcher: string): Selection {
  const selection = selections.get(value as object)
  if (!selection)
    throw new TypeError(
      `${matcher} takes a prompt's results, as in gate(name, ({ minimal }) => expect(minimal).${matcher}(…)).`,
    )
  return selection
}
