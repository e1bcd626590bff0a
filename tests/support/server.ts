import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'

export interface SeenRequest {
  /** From 0, in order of arrival. */
  index: number
  path: string
  headers: IncomingHttpHeaders
  raw: string
  body: any
  /** The contents of all messages, joined. */
  text: string
  isAborted: boolean
}

/** A string is a plain reply. `body` is sent as it is, and `reset` drops the connection. */
export type Answer =
  | string
  | {
      text?: string
      finish?: 'stop' | 'length' | 'content_filter'
      toolCalls?: { name: string; arguments: unknown }[]
      usage?: { input: number; output: number; cached?: number } | null
      status?: number
      headers?: Record<string, string>
      body?: unknown
      reset?: boolean
    }

export const KEY = 'test-key-0123456789abcdef'

export const failure = (status, message, extra = {}, headers = {}): Answer => ({
  status,
  headers,
  body: { error: { message, ...extra } },
})

/** A loopback server that speaks Chat Completions and Responses. It closes with the test, unless `keep` is set. */
export async function startServer(
  answer: (request: SeenRequest) => Answer | Promise<Answer> = () => 'ok',
  { keep = false } = {},
) {
  const requests: SeenRequest[] = []
  const load = { now: 0, peak: 0 }
  const server = createServer((incoming, response) => {
    const chunks: Buffer[] = []
    incoming.on('data', (chunk) => chunks.push(chunk))
    incoming.on('end', () => void respond())

    async function respond() {
      const raw = Buffer.concat(chunks).toString()
      const body = JSON.parse(raw || '{}')
      const text = [body.messages ?? body.input ?? []].flat().map(contentOf).join('\n')
      const request = {
        index: requests.length,
        path: incoming.url ?? '',
        headers: incoming.headers,
        raw,
        body,
        text,
        isAborted: false,
      }
      requests.push(request)
      response.on('close', () => (request.isAborted = !response.writableEnded))
      load.peak = Math.max(load.peak, ++load.now)
      const given = await answer(request)
      const reply = typeof given === 'string' ? { text: given } : given
      load.now--
      if (reply.reset) return void incoming.socket.resetAndDestroy()
      const payload =
        reply.body ?? (request.path.includes('/responses') ? responsesBody : chatBody)(reply, body.model, request.index)
      const isText = typeof payload === 'string'
      response.writeHead(reply.status ?? 200, {
        'content-type': isText ? 'text/html' : 'application/json',
        ...reply.headers,
      })
      response.end(isText ? payload : JSON.stringify(payload))
    }
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`
  const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections())
  if (!keep) onTestFinished(close)
  return { url, requests, load, close, env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: KEY } }
}

function contentOf(message) {
  const content = typeof message === 'string' ? message : (message.content ?? message.output ?? '')
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content
}

type Reply = Exclude<Answer, string>
const USAGE = { input: 30, output: 10, cached: 0 }

function chatBody({ text = '', finish = 'stop', toolCalls, usage = USAGE }: Reply, model, index) {
  const calls = toolCalls?.map((call, place) => ({
    id: `call_${index}_${place}`,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  }))
  return {
    id: `chat_${index}`,
    object: 'chat.completion',
    created: 1,
    model: `${model}-2026`,
    choices: [
      {
        index: 0,
        finish_reason: calls ? 'tool_calls' : finish,
        message: { role: 'assistant', content: text, tool_calls: calls },
      },
    ],
    usage: usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached ?? 0 },
    },
  }
}

function responsesBody({ text = '', finish = 'stop', toolCalls, usage = USAGE }: Reply, model, index) {
  const message = {
    type: 'message',
    id: `msg_${index}`,
    role: 'assistant',
    content: [{ type: 'output_text', text, annotations: [] }],
  }
  const calls = toolCalls?.map((call, place) => ({
    type: 'function_call',
    id: `fc_${index}_${place}`,
    call_id: `call_${index}_${place}`,
    name: call.name,
    arguments: JSON.stringify(call.arguments),
  }))
  return {
    id: `resp_${index}`,
    object: 'response',
    created_at: 1,
    model: `${model}-2026`,
    status: finish === 'stop' ? 'completed' : 'incomplete',
    incomplete_details: finish === 'stop' ? null : { reason: finish === 'length' ? 'max_output_tokens' : finish },
    output: calls ?? [message],
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      input_tokens_details: { cached_tokens: usage.cached ?? 0 },
      output_tokens_details: { reasoning_tokens: 0 },
    },
  }
}
