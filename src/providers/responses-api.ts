import type { Response } from 'openai/resources/responses/responses'
import { failureInBody, notAReply } from './failure.js'
import type { Completion, Message, ModelRequest, Outcome, ToolCall } from '../core/messages.js'
import { argumentsText, toolCallOf, usageOf, withoutThinking } from './reading.js'
import type { WireSettings } from './settings.js'

export function responsesBody(
  request: ModelRequest,
  settings: WireSettings,
  context: { model: string },
): Record<string, unknown> {
  const { reasoning, text, ...rest } = settings.rest as { reasoning?: object; text?: object }
  const format = request.outputSchema && {
    type: 'json_schema',
    name: 'reply',
    schema: request.outputSchema,
    strict: true,
  }
  return {
    model: context.model,
    input: request.messages.flatMap(inputItems),
    store: false,
    max_output_tokens: settings.maxTokens,
    reasoning: settings.effort === undefined ? reasoning : { ...reasoning, effort: settings.effort },
    tools: request.tools?.map((tool) => ({ type: 'function', ...tool, strict: false })),
    text: format ? { ...text, format } : text,
    ...rest,
  }
}

function inputItems({ role, content, toolCalls = [], toolCallId }: Message): Record<string, unknown>[] {
  if (role === 'tool') return [{ type: 'function_call_output', call_id: toolCallId, output: content }]
  const calls = toolCalls.map((call) => ({
    type: 'function_call',
    call_id: call.id,
    name: call.name,
    arguments: argumentsText(call),
  }))
  return content === '' && calls.length > 0 ? calls : [{ type: 'message', role, content }, ...calls]
}

/** Walks `output`, since `output_text` takes in commentary, and is empty alike for a refusal and a failure. */
export function readResponse(answer: unknown): Completion {
  const body = answer as Partial<Response> | null | undefined
  if (body?.error) throw failureInBody(body.error)
  if (!body || !Array.isArray(body.output)) throw notAReply(answer, 'Responses')
  if (body.status && body.status !== 'completed' && body.status !== 'incomplete') {
    throw failureInBody(`its status is "${body.status}"`)
  }

  let text = ''
  let refusal: string | undefined
  const toolCalls: ToolCall[] = []
  for (const item of body.output) {
    if (item.type === 'function_call') toolCalls.push(toolCallOf(item.call_id, item.name, item.arguments))
    if (item.type !== 'message' || item.phase === 'commentary') continue
    for (const part of item.content) {
      if (part.type === 'output_text') text += part.text
      else if (part.type === 'refusal') refusal = (refusal ?? '') + part.refusal
    }
  }
  const details = body.usage?.input_tokens_details as
    | { cached_tokens?: number; cache_write_tokens?: number }
    | undefined
  return {
    text: withoutThinking(text) + (refusal ?? ''),
    outcome: outcomeOf(body, refusal !== undefined),
    toolCalls: toolCalls.length > 0 ? toolCalls : undefined,
    returnedModel: body.model,
    usage: usageOf({
      input: body.usage?.input_tokens,
      output: body.usage?.output_tokens,
      total: body.usage?.total_tokens,
      cached: details?.cached_tokens,
      cacheWrite: details?.cache_write_tokens,
      reasoning: body.usage?.output_tokens_details?.reasoning_tokens,
    }),
  }
}

function outcomeOf(body: Partial<Response>, refused: boolean): Outcome {
  if (body.incomplete_details?.reason === 'content_filter') return 'filtered'
  if (refused) return 'refused'
  return body.status === 'incomplete' ? 'truncated' : 'answered'
}
