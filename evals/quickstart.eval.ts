import { describePrompt, expect, fake, trial } from 'vitest-promptbench'

const prompts = { plain: 'What is {{ a }} + {{ b }}?', terse: 'What is {{ a }} + {{ b }}? Give only the number.' }
const cases = [2, 7, 19, 48, 86, 135].map((a) => ({ input: { a, b: 17 }, expected: a + 17 }))
const model = fake({ reply: ({ text, input }) => `${text.includes('only') ? '' : 'It is '}${input.a + input.b}` })

describePrompt('quickstart', { prompts, cases, models: [model] }, () => {
  trial('right', ({ reply, expected }) => expect(reply).toMatchNumber(expected))
  trial('brief', ({ reply }) => expect(reply).toHaveWordCount(1))
})
