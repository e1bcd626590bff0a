import type { BaselineCell } from '../../core/baseline.js'
import { groupBy } from '../../core/collections.js'
import type { Regression } from './result.js'

/** How a cell came to be compared with an earlier one. */
export type Kinship = 'same' | 'renamed' | 'replaced'

export interface Pairing {
  before: BaselineCell
  after: BaselineCell
  kinship: Kinship
}

type Axis = 'prompt' | 'model'

/**
 * Pairs the cells of a run with earlier ones. Names come first, so that a copy of the old prompt cannot shield an
 * edited one. Of the names that are left, those with the same requests or settings are renames, and a last one on each
 * side is a replacement. What could be paired in two ways is not paired.
 */
export function pairCells(
  before: readonly BaselineCell[],
  after: readonly BaselineCell[],
  mayReplace: boolean,
): Pairing[] {
  const prompts = successors('prompt', before, after, sendAlike, mayReplace)
  const models = successors('model', before, after, (a, b) => a.settings === b.settings, mayReplace)
  return before.flatMap((old) => {
    const [prompt, model] = [prompts.get(old.prompt), models.get(old.model)]
    const cell = after.find((one) => one.prompt === prompt?.name && one.model === model?.name)
    const kinship = (['replaced', 'renamed'] as const).find((kind) => [prompt?.kinship, model?.kinship].includes(kind))
    return cell ? { before: old, after: cell, kinship: kinship ?? 'same' } : []
  })
}

export function predecessorOf({ before: { prompt, model }, kinship }: Pairing): Regression['predecessor'] {
  return kinship === 'same' ? null : { prompt, model, kinship }
}

function successors(
  axis: Axis,
  before: readonly BaselineCell[],
  after: readonly BaselineCell[],
  isAlike: (a: BaselineCell, b: BaselineCell) => boolean,
  mayReplace: boolean,
): Map<string, { name: string; kinship: Kinship }> {
  const [was, now] = [groupBy(before, (cell) => cell[axis]), groupBy(after, (cell) => cell[axis])]
  const found = new Map(
    [...was.keys()].filter((name) => now.has(name)).map((name) => [name, { name, kinship: 'same' as Kinship }]),
  )
  const lost = [...was.keys()].filter((name) => !now.has(name))
  const added = [...now.keys()].filter((name) => !was.has(name))
  const twins = lost.flatMap((old) =>
    added
      .filter((name) => was.get(old)!.some((a) => now.get(name)!.some((b) => isAlike(a, b))))
      .map((name) => ({ old, name })),
  )
  for (const twin of twins) {
    const isOnly = twins.every((other) => other === twin || (other.old !== twin.old && other.name !== twin.name))
    if (isOnly) found.set(twin.old, { name: twin.name, kinship: 'renamed' })
  }
  const [old, otherOld] = lost.filter((name) => !found.has(name))
  const taken = [...found.values()].map(({ name }) => name)
  const [name, otherName] = added.filter((one) => !taken.includes(one))
  if (mayReplace && old !== undefined && name !== undefined && otherOld === undefined && otherName === undefined)
    found.set(old, { name, kinship: 'replaced' })
  return found
}

function sendAlike(a: BaselineCell, b: BaselineCell): boolean {
  const earlier = new Map(a.cases.map(({ id, hash, request }) => [`${id}\0${hash}`, request]))
  const both = b.cases.flatMap(({ id, hash, request }) => {
    const old = earlier.get(`${id}\0${hash}`)
    return old && request ? old === request : []
  })
  return both.length > 0 && both.every(Boolean)
}
