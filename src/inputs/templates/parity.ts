import { addFault, type InputContext } from '../../core/input-context.js'
import type { Prompt } from './prompts.js'
import { quoted } from '../../core/values.js'

/** What all prompts of an eval must share, so that only their style differs. */
export interface Parity {
  /** Every prompt uses the same case variables. On unless `false`. */
  variables?: boolean
  /** Partials that every prompt includes, by stem. */
  partials?: readonly string[]
}

export function checkParity(prompts: readonly Prompt[], parity: true | Parity, ctx: InputContext): void {
  const { variables = true, partials = [] } = parity === true ? {} : parity
  const stems = partials.map((name) => name.replace(/^.*[/\\]|\.(md|liquid|txt)$/gi, ''))
  const used = variables ? [...new Set(prompts.flatMap((prompt) => prompt.variables))] : []
  for (const prompt of prompts) {
    const fault = (lack: string): void => addFault(ctx, prompt.file, `the prompt "${prompt.name}" ${lack}`)
    // Printing `input` whole shows every variable.
    const unused = prompt.variables.includes('input') ? [] : used.filter((name) => !prompt.variables.includes(name))
    if (unused.length > 0) {
      const others = prompts.filter((other) => unused.some((name) => other.variables.includes(name)))
      const names = quoted(others.map(({ name }) => name))
      fault(`does not use ${quoted(unused)}, unlike ${names}. Use the same variables in all, or turn parity off.`)
    }
    const missing = stems.filter((stem) => !prompt.partials.includes(stem))
    if (missing.length > 0) fault(`does not include ${quoted(missing)}, which parity requires. Add {% include %}.`)
  }
}
