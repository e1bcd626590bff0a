// Run this with `npx promptbench run`. `npx promptbench improve triage guided` looks for a better prompt, and `shrink`
// for a shorter one. The cases are made up: `npx promptbench import <file>` makes a dataset of your own logs.
import { dataset, describePrompt, expect, fake, folder } from 'vitest-promptbench'

describePrompt(
  'triage',
  {
    prompts: folder('../prompts/triage'),
    cases: dataset('../datasets/triage.jsonl'),
    // For a real model, put OPENAI_API_KEY in .env and give its id instead: ['gpt-5.6-luna'].
    models: [simulated('large')],
    trials: 5,
  },
  ({ trial, gate }) => {
    // Each trial block is one criterion, checked on every reply. A low score alone fails nothing.
    trial('right team', { weight: 3 }, ({ reply, expected }) => {
      expect(reply.text.toLowerCase()).toContain(expected)
    })
    trial('one word', ({ reply }) => {
      expect(reply).toHaveWordCount(1)
    })

    // A gate does fail the run. It gets each prompt's results by name.
    gate('guided is good enough', ({ guided }) => {
      expect(guided).toScoreAtLeast(0.6)
    })
  },
)

// Stands in for a model, so that this runs with no key. Its prices and habits are made up: it sends a message to the
// wrong team less often once the right one is described, and it chats until it has seen a worked example.
function simulated(size: 'large' | 'small') {
  return fake({
    id: size,
    price: size === 'large' ? { input: 2, output: 8 } : { input: 0.4, output: 1.6 },
    reply({ text, testCase, random }) {
      const knowsTeam = text.includes(`- ${testCase.expected}:`)
      const hasExamples = /^(billing|delivery|account)$/m.test(text)
      const mistakes = (knowsTeam ? (hasExamples ? 0.01 : 0.15) : 0.4) * (size === 'large' ? 1 : 1.5)
      const wrong = testCase.expected === 'billing' ? 'account' : 'billing'
      const team = random() < mistakes ? wrong : testCase.expected
      return hasExamples || random() < 0.4 ? team : `I would send this one to ${team}.`
    },
  })
}
