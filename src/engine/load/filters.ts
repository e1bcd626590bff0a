import type { Case } from '../../core/case.js'
import type { Prompt } from '../../inputs/templates/prompts.js'
import { type RunOptions, variableOf } from '../../core/options.js'

export interface Filtered {
  prompts: Prompt[]
  cases: Case[]
  /** The filters that left something out. */
  filter: string | null
  /** The filters' values that found something, as `option:value`. */
  matched: string[]
}

export function applyFilters(options: RunOptions, prompts: Prompt[], cases: Case[]): Filtered {
  const matched: string[] = []
  const narrowing: string[] = []
  function keep<T>(option: 'prompts' | 'cases', items: T[], namesOf: (item: T) => string[]): T[] {
    const values = options[option]
    if (!values) return items
    const kept = new Set<T>()
    for (const value of values) {
      const pattern = new RegExp(`^${value.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*')}$`, 's')
      const found = items.filter((item) => namesOf(item).some((name) => pattern.test(name)))
      if (found.length > 0) matched.push(`${option}:${value}`)
      for (const item of found) kept.add(item)
    }
    if (kept.size < items.length) narrowing.push(`${variableOf(option)}=${values.join(',')}`)
    return items.filter((item) => kept.has(item))
  }
  return {
    prompts: keep('prompts', prompts, ({ name }) => [name]),
    cases: keep('cases', cases, ({ id, tags, category }) => [
      id,
      ...tags.map((tag) => `tag:${tag}`),
      ...(category ? [`category:${category}`] : []),
    ]),
    filter: narrowing.join(' ') || null,
    matched,
  }
}
