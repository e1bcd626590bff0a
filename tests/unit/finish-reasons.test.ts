import { expect, test } from 'vitest'
import { readChat } from '../../src/providers/chat-api.js'

const read = (finish) => readChat({ choices: [{ message: { content: 'half' }, finish_reason: finish }] })

test.each(['abort', 'insufficient_system_resource'])(
  'a reply that the server broke off with %s is an error',
  (finish) => {
    expect(() => read(finish)).toThrow(finish)
  },
)

test.each([
  ['content_filter: PROHIBITED_CONTENT', 'filtered'],
  ['sensitive', 'filtered'],
  ['MAX_TOKENS', 'truncated'],
  ['eos', 'answered'],
  [null, 'answered'],
])('the finish reason %s means %s', (finish, outcome) => {
  expect(read(finish).outcome).toBe(outcome)
})
