// A Chat Completions server, run as its own process. The path sets its behaviour: /<latency ms>/<requests a second, or 0>/<bytes of padding>/v1.
import { createServer } from 'node:http'

const content = JSON.stringify({
  decision: 'approve',
  explanation:
    'The order was delivered twelve days ago and is unused, so the thirty-day policy gives a full refund to the card.',
})
const reply = JSON.stringify({
  id: 'bench',
  object: 'chat.completion',
  model: 'bench',
  choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }],
  usage: { prompt_tokens: 300, completion_tokens: 40, total_tokens: 340 },
})
let counts = { answered: 0, refused: 0 }
const arrivals = []

const server = createServer((request, response) => {
  const send = (status, body, headers) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body)
  request.resume().on('end', () => {
    const [latency, limit, bytes] = request.url.split('/').slice(1, 4).map(Number)
    const now = performance.now()
    while (arrivals[0] <= now - 1000) arrivals.shift()
    if (limit > 0 && arrivals.push(now) > limit) {
      counts.refused++
      return send(429, '{"error":{"message":"Too many requests"}}', { 'retry-after': '1' })
    }
    counts.answered++
    if (bytes > 0) send(200, reply.replace('The order', `${counts.answered} ${'Yes. '.repeat(bytes / 5)}The order`))
    else if (latency > 0) setTimeout(send, latency, 200, reply)
    else send(200, reply)
  })
})
server.listen(0, '127.0.0.1', () => process.send(server.address().port))
process.on('message', () => {
  process.send(counts)
  counts = { answered: 0, refused: 0 }
})
process.on('disconnect', () => process.exit())
