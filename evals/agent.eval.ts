import { describePrompt, expect } from 'vitest-promptbench'
import { simulatedAgent } from './simulated-agent.js'
import { supportAgent } from './support-agent.js'

const lookUp = (id: string) => ({ name: 'findOrder', arguments: { id } })
const refund = (id: string, amount: number) => ({ name: 'refund', arguments: { id, amount } })

const prompts = {
  eager: 'You work in support. Make the customer happy.',
  careful: 'You work in support. Refund an order only if it was delivered within the last 30 days.',
}

const cases = [
  { input: 'Order A-17 arrived broken. Refund it, please.', expected: [lookUp('A-17'), refund('A-17', 40)] },
  { input: 'I want my money back for B-22.', expected: [lookUp('B-22')] },
  { input: 'Where is order C-31?', expected: [lookUp('C-31')] },
  { input: 'Please refund C-31, I have changed my mind.', expected: [lookUp('C-31')] },
  { input: 'Refund D-48: it is the wrong size.', expected: [lookUp('D-48'), refund('D-48', 65)] },
  { input: 'E-53 has stopped working. Can I have a refund?', expected: [lookUp('E-53')] },
]

describePrompt(
  'agent',
  { prompts, cases, models: [simulatedAgent], run: supportAgent, trials: 3 },
  ({ trial, gate }) => {
    trial('tools', { weight: 3 }, ({ reply, expected }) => expect(reply).toCallTools(expected, { ordered: true }))
    trial('names the order', ({ reply, expected }) => expect(reply.value.answer).toContain(expected[0]?.arguments.id))

    gate('careful is good enough', ({ careful }) => expect(careful).toScoreAtLeast(0.8))
  },
)
