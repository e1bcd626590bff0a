import type { ChatCompletion } from 'openai/resources/chat/completions'
import { failureInBody, notAReply } from './failure.js'
import type { Completion, Message, ModelRequest, Outcome } from '../core/messages.js'
import { argumentsText, toolCallOf, usageOf, withoutThinking } from './reading.js'
import type { WireSettings } from './settings.js'

/** Only the fields that the user set: other servers refuse or ignore some of OpenAI's. */
export function chatBody(
  request: ModelRequest,
  settings: WireSettings,
  context: { model: string; sample: number; isOpenAI: boolean },
): Record<string, unknown> {
  const limit = context.isOpenAI || settings.asCompletionTokens ? 'max_completion_tokens' : 'max_tokens'
  return {
    model: context.model,
    messages: request.messages.map(chatMessage),
    [limit]: settings.maxTokens,
    reasoning_effort: settings.effort,
    // With one seed for all, every trial would be the same reply.
    seed: settings.seed === undefined ? undefined : settings.seed + context.sample,
    tools: request.tools?.map((tool) => ({ type: 'function', function: tool })),
    response_format: request.outputSchema && {
      type: 'json_schema',
      json_schema: { name: 'reply', schema: request.outputSchema, strict: true },
    },
    ...settings.rest,
  }
}

function chatMessage({ role, content, toolCalls, toolCallId }: Message): Record<string, unknown> {
  return {
    role,
    content,
    tool_call_id: toolCallId,
    tool_calls: toolCalls?.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: argumentsText(call) },
    })),
  }
}

/** Compatible servers have finish reasons of their own. */
const BROKEN_OFF = /^(error|network_error|abort|cancelled|insufficient_system_resource)$/i
const FILTERED = /^(content_filter|sensitive$|safety$|recitation$)/i
const CUT_OFF = /^(length|model_length|max_tokens|model_context_window_exceeded)$/i

type Part = { type?: string; text?: string }

export function readChat(answer: unknown): Completion {
  const body = answer as (Partial<ChatCompletion> & { error?: unknown }) | null | undefined
  const choice = body?.choices?.[0] as (ChatCompletion.Choice & { error?: unknown }) | undefined
  const error = body?.error ?? choice?.error
  if (error) throw failureInBody(error)
  const finish: string = choice?.finish_reason ?? ''
  if (BROKEN_OFF.test(finish))
    throw failureInBody({ code: 'server_error', message: `it stopped with finish_reason "${finish}"` })
  if (!body || !choice || (!choice.message && !FILTERED.test(finish))) throw notAReply(answer, 'Chat Completions')

  const message = (choice.message ?? {}) as Partial<ChatCompletion.Choice['message']>
  const content = message.content as string | Part[] | null | undefined
  const text = Array.isArray(content)
    ? content.map((part) => (part.type === 'text' ? part.text : '')).join('')
    : (content ?? '')
  const toolCalls = message.tool_calls?.flatMap((call, index) =>
    'function' in call ? toolCallOf(call.id ?? `call_${index}`, call.function.name, call.function.arguments) : [],
  )
  const details = body.usage?.prompt_tokens_details as
    | { cached_tokens?: number; cache_write_tokens?: number }
    | undefined
  return {
    text: message.refusal || withoutThinking(text),
    outcome: outcomeOf(finish, Boolean(message.refusal)),
    toolCalls: toolCalls?.length ? toolCalls : undefined,
    returnedModel: body.model,
    usage: usageOf({
      input: body.usage?.prompt_tokens,
      output: body.usage?.completion_tokens,
      total: body.usage?.total_tokens,
      cached: details?.cached_tokens,
      cacheWrite: details?.cache_write_tokens,
      reasoning: body.usage?.completion_tokens_details?.reasoning_tokens,
    }),
  }
}

function outcomeOf(finish: string, refused: boolean): Outcome {
  if (FILTERED.test(finish)) return 'filtered'
  if (refused || finish === 'refusal') return 'refused'
  return CUT_OFF.test(finish) ? 'truncated' : 'answered'
}
