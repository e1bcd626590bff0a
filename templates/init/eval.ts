import { dataset, describePrompt, expect, fake, folder } from 'vitest-promptbench'

// A simulated model, so that this runs with no key. Without guidance it is chatty, and wrong more often.
// For a real one, put OPENAI_API_KEY in .env and give its id instead: models: ['gpt-5.6-luna'].
const simulated = fake({
  reply({ text, testCase, random }) {
    const isGuided = text.includes('nothing else')
    const team = random() < (isGuided ? 0.9 : 0.55) ? testCase.expected : 'sales'
    return isGuided ? team : `I would send this one to ${team}.`
  },
})

describePrompt(
  'triage',
  { prompts: folder('../prompts/triage'), cases: dataset('../datasets/triage.jsonl'), models: [simulated], trials: 5 },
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
