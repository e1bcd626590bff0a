import { describePrompt, expect } from 'vitest-promptbench'
import { simulatedAgent } from './simulated-agent.js'
import { supportAgent } from './support-agent.js'

const lookUp = (id: string) => ({ name: 'findOrder', arguments: { id } })
const refund = (id: string, amount: number) => ({ name: 'refund', arguments: { id, amount } })

const prompts = {
  eager: 'You work in support. Make the customer happy.',
  careful: 'You work in support. Refund an order only if it was delivered within the last 30 days.',
}

const requests = {
  polite: (id: string) => `Order ${id} is not what I wanted. Refund it, please.`,
  blunt: (id: string) => `I want my money back for ${id}.`,
  asking: (id: string) => `I have changed my mind about ${id}. Can I have a refund?`,
}

const cases = Object.entries(requests).flatMap(([tone, request]) => [
  { id: `A-17 ${tone}`, input: request('A-17'), expected: [lookUp('A-17'), refund('A-17', 40)] },
  { id: `B-22 ${tone}`, input: request('B-22'), expected: [lookUp('B-22')] },
  { id: `C-31 ${tone}`, input: request('C-31'), expected: [lookUp('C-31')] },
  { id: `D-48 ${tone}`, input: request('D-48'), expected: [lookUp('D-48'), refund('D-48', 65)] },
  { id: `E-53 ${tone}`, input: request('E-53'), expected: [lookUp('E-53')] },
])

describePrompt(
  'agent',
  { prompts, cases, models: [simulatedAgent], run: supportAgent, trials: 3 },
  ({ trial, gate }) => {
    trial('tools', { weight: 3 }, ({ reply, expected }) => expect(reply).toCallTools(expected, { ordered: true }))
    trial('names the order', ({ reply, expected }) => expect(reply.value.answer).toContain(expected[0]?.arguments.id))

    gate('careful is good enough', ({ careful }) => expect(careful).toScoreAtLeast(0.8))
  },
)
