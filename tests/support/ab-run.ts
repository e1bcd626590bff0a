import type { EvalSpec } from './run-data.js'

/** An A/B whose edits each add a rule. `rate` is the exact share of each case's trials that pass with those edits. */
export function abSpec(
  count: number,
  rate: (has: (edit: number) => boolean) => number,
  { explain = true, trials = 5, ...spec }: Partial<EvalSpec> & { explain?: boolean } = {},
): EvalSpec {
  const numbers = Array.from({ length: count }, (_, index) => index + 1)
  const made = new Map([
    ['A', []],
    ['B', numbers],
  ])
  const promptWith = (name: string, edits: number[]): string => {
    const [same] = [...made].find(([, other]) => other.join() === edits.join()) ?? []
    if (!same) made.set(name, edits)
    return same ?? name
  }
  const edits = numbers.map((edit) => {
    const others = numbers.filter((other) => other !== edit)
    const prompts = explain
      ? { aWith: promptWith(`A with edit ${edit}`, [edit]), bWithout: promptWith(`B without edit ${edit}`, others) }
      : undefined
    return { removed: '', added: `Rule ${edit}.`, prompts }
  })
  const origins = { a: 'a.md', b: 'b.md' }
  return {
    prompts: [...made.keys()],
    trials,
    plan: {
      isStudy: true,
      prompts: [...made.keys()].map((name, index) => ({
        name,
        hash: name,
        source: name,
        ...(index > 1 && { isVariant: true as const }),
      })),
      ab: { eval: 'demo', a: 'A', b: 'B', explain, maxEdits: 8, origins, edits, merged: false },
    },
    grade: ({ prompt, trial }) => Number(trial < Math.round(trials * rate((edit) => made.get(prompt)!.includes(edit)))),
    ...spec,
  }
}
