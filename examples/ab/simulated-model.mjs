import { fake } from 'vitest-promptbench'

// A stand-in that needs no key. Of all that the prompts say, it heeds one instruction.
export default fake({
  id: 'simulated-shop',
  reply({ messages: [instructions, question], random }) {
    const chance = instructions.content.includes('Repeat the order number') ? 0.95 : 0.35
    const order = random() < chance ? `order ${/BK-\d+/.exec(question.content)?.[0]}` : 'your order'
    const next = random() < 0.85 ? 'Please call us, and we will sort it out.' : 'We will look into it.'
    return `Thank you for writing about ${order}. ${next}\n\nThe workshop`
  },
})
