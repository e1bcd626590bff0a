import type { Eval } from '../pass.js'

export * from '../../../src/index.js'

/** What the eval file that is loading has declared. */
export const declared: Eval[] = []

/** Notes the eval for `runPass`, where the real one makes a Vitest suite of it. */
export function describePrompt(...one: Eval): void {
  declared.push(one)
}
describePrompt.skip = () => {}
describePrompt.skipIf = (condition) => (condition ? describePrompt.skip : describePrompt)
