import { exampleSets, type Replies } from './examples.js'
import { type Candidate, complementOf, fairContest, heats } from './heats.js'
import type { Finalist, Lab, Steps } from './lab.js'
import type { Proposer } from './proposer.js'
import { cook, type Recipe, UNCHANGED } from './variants/recipe.js'

export const MOST_GENERATIONS = 4
/** The original, and each candidate that reaches the end, takes at most this share of the search's requests. */
const SHARE_OF_ONE = 1 / 8
/** What an edit must gain for each doubling of the prompt's tokens. */
const PRICE_OF_DOUBLING = 0.02

/** Builds on the best candidates for a few generations, and then takes out what does not pay. */
export async function* improve(lab: Lab, replies: Replies, proposer?: Proposer): Steps<Finalist | undefined> {
  const start: Candidate = { ...lab.original.variant, recipe: UNCHANGED }
  const ids = lab.ids.slice(0, Math.max(10, Math.floor(SHARE_OF_ONE * lab.left)))
  yield* lab.measure([start], ids)
  const seen = new Set([start.source])
  const pool = [start]
  let best = start
  let idle = 0

  for (let generation = 0; generation < MOST_GENERATIONS && idle < (proposer ? 3 : 1); generation++) {
    const scores = [...lab.scoresOf(best).values()]
    if (scores.every((score) => score === 1)) {
      if (best === start && scores.length > 0)
        lab.notes.add('The prompt gets full marks on the cases that the search tried. Add harder ones.')
      break
    }
    // What is left must still pay for taking the edits out again.
    const spare = lab.left - ids.length * Math.min(2, partsOf(best.recipe) + 0.5)
    if (spare < 1.5 * ids.length) {
      lab.noteLimit()
      break
    }
    const gainers = pool.filter((one) => one !== best && (fairContest(lab, start, one, ids)?.gap.mean ?? 0) > 0)
    const other = complementOf(lab, [best], gainers, ids)
    const recipes = other ? [joined(best.recipe, other.recipe)] : []
    const parent = other && generation % 2 === 0 ? other : best
    for (const edit of (await proposer?.suggest(parent)) ?? [])
      recipes.push({ ...parent.recipe, edits: [...parent.recipe.edits, edit] })
    if (generation === 0 || best.recipe.examples.length > 0 || !proposer)
      recipes.push(...withExamples(lab, best, replies, generation))

    const entered = recipes.flatMap((recipe) => {
      const one = candidateOf(lab, recipe)
      return one && !seen.has(one.source) && seen.add(one.source) ? one : []
    })
    const finished = yield* heats(lab, best, entered, ids, Math.min(spare, Math.max(spare / 2, 3 * ids.length)))
    const sound = finished.filter((one) => fairContest(lab, start, one, ids)?.broken.length === 0)
    pool.push(...sound)
    const next = sound.find((one) => (fairContest(lab, best, one, ids)?.gap.mean ?? 0) > 0)
    idle = next ? 0 : idle + 1
    best = next ?? best
  }
  if (seen.size === 1 && !proposer && lab.notes.size === 0)
    lab.notes.add('No case could serve as an example. Name a model that can suggest edits, with --proposer.')

  best = yield* prune(lab, best, ids)
  if (best.source === start.source || !pays(lab, start, best, ids)) return undefined
  return { variant: best, examples: best.recipe.examples.map(({ testCase }) => testCase.id), cut: [] }
}

/** Both forms at first. Once one has won, other cases in that form. */
function withExamples(lab: Lab, parent: Candidate, replies: Replies, generation: number): Recipe[] {
  const { recipe } = parent
  // A case's earlier turns would come before the examples, and be parted from its question.
  const hasHistory = lab.data.plan.cases.some(({ history }) => history?.length)
  const forms: Recipe['form'][] =
    recipe.examples.length > 0 ? [recipe.form] : hasHistory ? ['inline'] : ['turns', 'inline']
  return exampleSets(lab, parent, replies, generation).flatMap((examples) =>
    forms.map((form) => ({ ...recipe, examples, form })),
  )
}

/** Tries the candidate without each edit, without its examples, and with half of them. */
async function* prune(lab: Lab, candidate: Candidate, ids: string[]): Steps<Candidate> {
  const { edits, examples } = candidate.recipe
  const cuts: ((recipe: Recipe) => Recipe)[] = [
    (recipe) => ({ ...recipe, examples: [] }),
    ...edits
      .toReversed()
      .map((edit) => (recipe: Recipe) => ({ ...recipe, edits: recipe.edits.filter((one) => one !== edit) })),
    (recipe) => ({ ...recipe, examples: recipe.examples.slice(0, Math.ceil(examples.length / 2)) }),
  ]
  let best = candidate
  for (const cut of cuts) {
    const less = candidateOf(lab, cut(best.recipe))
    if (!less || less.source === best.source) continue
    if (!(yield* lab.measure([less], ids))) lab.noteLimit()
    else if (!pays(lab, less, best, ids) && fairContest(lab, best, less, ids)?.broken.length === 0) best = less
  }
  return best
}

/** The gain must be more than its own noise, and more than the price of its tokens. */
function pays(lab: Lab, less: Candidate, more: Candidate, ids: string[]): boolean {
  const gap = fairContest(lab, less, more, ids)?.gap
  return gap !== undefined && gap.mean > Math.max(gap.se, PRICE_OF_DOUBLING * Math.log2(more.tokens / less.tokens))
}

function candidateOf(lab: Lab, recipe: Recipe): Candidate | undefined {
  const text = cook(lab.original, recipe)
  const variant = text === undefined ? undefined : lab.original.vary(text)
  return variant && { ...variant, recipe }
}

function joined(a: Recipe, b: Recipe): Recipe {
  return { ...(a.examples.length > 0 ? a : b), edits: [...new Set([...a.edits, ...b.edits])] }
}

function partsOf({ edits, examples }: Recipe): number {
  return edits.length + Math.min(1, examples.length)
}
