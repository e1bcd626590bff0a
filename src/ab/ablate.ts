import type { Case } from '../inputs/cases.js'
import { addFault, type InputContext } from '../inputs/context.js'
import { compilePrompt, type Prompt } from '../inputs/template.js'
import { quoted } from '../inputs/values.js'
import { splitEdits } from './edits.js'
import { fromLiteral } from './literal.js'
import type { AbRequest, PlannedAb, PlannedEdit } from './plan.js'

/** The prompts that stand in for an eval's own: A, B and, to explain their gap, two copies for each edit. */
export function ablate(
  request: AbRequest & { eval: string },
  own: Prompt[],
  cases: Case[],
  context: InputContext,
): { prompts: Prompt[]; ab?: PlannedAb } {
  if (context.faults.length > 0) return { prompts: own }
  const [a, b] = [request.a, request.b].map((name) => {
    const prompt = own.find((one) => one.name === name)
    const known = quoted(own.map((one) => one.name))
    if (!prompt) addFault(context, context.file, `"${request.eval}" has no prompt "${name}". It has ${known}.`)
    return prompt
  })
  if (!a || !b) return { prompts: own }

  // The user did not write the copies, so advice on their wording would only confuse.
  const compile = (name: string, text: string, faults: string[]): Prompt | undefined => {
    const origin = { text, dir: context.dir, whereIs: (line: number) => `the prompt "${name}", line ${line}` }
    return compilePrompt(name, context.file, [{ origin }], { ...context, faults, warnings: [] })
  }
  const isSound = (text: string): boolean => {
    const copy = compile('copy', text, [])
    return copy !== undefined && cases.every((testCase) => copy.render(testCase))
  }
  const split = splitEdits(a.source, b.source, request.maxEdits, request.explain ? isSound : () => true)

  const prompts = [a, b]
  /** With one or two edits some copies are the same text, which is run once. */
  const promptFor = (name: string, text: string): string => {
    const prompt = prompts.find(({ source }) => source === text) ?? compile(name, text, context.faults)
    if (prompt && !prompts.includes(prompt)) prompts.push(prompt)
    return prompt?.name ?? name
  }
  const edits = split.edits.map(({ removed, added }, index): PlannedEdit => {
    const edit = { removed: fromLiteral(removed), added: fromLiteral(added) }
    if (!request.explain) return edit
    const aWith = promptFor(
      `${a.name} with edit ${index + 1}`,
      split.apply((other) => other === index),
    )
    const bWithout = promptFor(
      `${b.name} without edit ${index + 1}`,
      split.apply((other) => other !== index),
    )
    return { ...edit, prompts: { aWith, bWithout } }
  })
  const { explain, maxEdits, origins = { a: a.file, b: b.file } } = request
  const ab = { eval: request.eval, a: a.name, b: b.name, explain, maxEdits, origins, edits, merged: split.merged }
  return { prompts, ab }
}
