// Shows the two searches with no key:
//   npx promptbench improve triage bare
//   npx promptbench shrink triage wordy --keep legal
import { describePrompt, expect, fake, folder } from 'vitest-promptbench'

const REQUESTS = {
  billing: ['I was charged twice for the', 'Where is my invoice for the', 'My card was declined for the'],
  shipping: ['I am still waiting for the', 'Can you change the address for the', 'Which courier has the'],
  account: ['I cannot log in to review the', 'Stop emailing me about the', 'My wish list has lost the'],
  returns: ['I want to send back the', 'Can I exchange the', 'I need a return label for the'],
}
const PRODUCTS = ['lamp', 'kettle', 'tent', 'chair', 'jacket', 'monitor', 'rug', 'bicycle', 'blender', 'printer']
const TEAMS = Object.keys(REQUESTS)

const cases = Object.entries(REQUESTS).flatMap(([team, requests]) =>
  requests.flatMap((request, index) =>
    PRODUCTS.map((product) => ({
      id: `${team}-${index + 1}-${product}`,
      input: { message: `${request} ${product}` },
      expected: team,
    })),
  ),
)

// No language model is involved. Its habits are made up: it needs the list of teams, and it chats unless it is told
// not to, or has seen itself answer in one word.
const model = fake({
  id: 'simulated-router',
  price: { input: 2, output: 8 },
  reply({ text, messages, testCase, random }) {
    const knowsTeams = text.includes(TEAMS.slice(0, 3).join(', '))
    const team: string = knowsTeams ? testCase.expected : TEAMS[Math.floor(random() * TEAMS.length)]
    const isBrief = text.includes('name only') || messages.some(({ role }) => role === 'assistant')
    return random() < (isBrief ? 0.99 : 0.45) ? team : `This one looks like a matter for the ${team} team.`
  },
})

describePrompt('triage', { prompts: folder('../prompts/triage'), models: [model], cases, trials: 3 }, ({ trial }) => {
  trial('team', ({ reply, expected }) => expect(reply).toMatchDecision(expected))
})
