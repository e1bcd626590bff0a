import { fake } from 'vitest-promptbench'

/** Stands in for a model that calls tools. It mostly keeps to a time limit that its prompt states, and knows no other. */
export const simulatedAgent = fake({
  id: 'sim-agent',
  reply({ messages, random }) {
    const [instructions = '', question = ''] = messages.map(({ content }) => content)
    const [found, refunded] = messages.filter(({ role }) => role === 'tool')
    const id = /[A-Z]-\d+/.exec(question)?.[0]
    if (!found) return { toolCalls: [{ name: 'findOrder', arguments: { id } }] }
    if (refunded) return `I have refunded order ${id}.`

    const { total, deliveredDaysAgo } = JSON.parse(found.content)
    const state = deliveredDaysAgo === null ? 'is on its way' : `was delivered ${deliveredDaysAgo} days ago`
    const limit = /(\d+) days/.exec(instructions)?.[1]
    const isBarred = limit !== undefined && (deliveredDaysAgo ?? Infinity) > Number(limit)
    if (isBarred && random() < 0.9) return `Order ${id} ${state}, so I cannot refund it.`
    return { toolCalls: [{ name: 'refund', arguments: { id, amount: total } }] }
  },
})
