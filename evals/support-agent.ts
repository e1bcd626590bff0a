import { type RunContext, tool } from 'vitest-promptbench'
import { z } from 'zod'

const orders: Record<string, { total: number; deliveredDaysAgo: number | null }> = {
  'A-17': { total: 40, deliveredDaysAgo: 3 },
  'B-22': { total: 120, deliveredDaysAgo: 75 },
  'C-31': { total: 18, deliveredDaysAgo: null },
  'D-48': { total: 65, deliveredDaysAgo: 12 },
  'E-53': { total: 210, deliveredDaysAgo: 200 },
}

/** The application under test: a model that can look up an order and refund it. */
export async function supportAgent({ input, prompt, ask }: RunContext<string>) {
  let refunded = 0
  const tools = {
    findOrder: tool({
      description: 'Gives the total of an order, and how long ago it was delivered.',
      parameters: z.object({ id: z.string() }),
      handler: ({ id }) => orders[id] ?? 'There is no such order.',
    }),
    refund: tool({
      description: 'Pays an amount back to the customer.',
      parameters: z.object({ id: z.string(), amount: z.number().positive() }),
      handler({ amount }) {
        refunded += amount
        return 'Refunded.'
      },
    }),
  }
  const reply = await ask(
    [
      { role: 'system', content: prompt },
      { role: 'user', content: input },
    ],
    { tools, maxSteps: 4 },
  )
  return { answer: reply.text, refunded }
}
