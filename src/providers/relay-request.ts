import { type Message, type ModelRequest, ROLES, type ToolCall, type ToolSpec } from '../core/messages.js'
import { isRecord } from '../core/values.js'
import { toolCallOf } from './reading.js'

/** A client's request body as a conversation, for transcripts and for the estimate of its size. */
export function shownRequest(body: Record<string, unknown>): ModelRequest {
  const instructions = body.instructions ?? body.system
  const items = [body.messages ?? body.input ?? body.prompt ?? []].flat()
  const tools = [body.tools ?? []].flat().filter(isRecord).map(toolOf)
  return {
    messages: [
      ...(instructions ? [{ role: 'system' as const, content: textOf(instructions) }] : []),
      ...items.flatMap(messagesOf),
    ],
    tools: tools.length > 0 ? tools : undefined,
  }
}

/** The size of a body without its pictures and files, whose bytes say nothing of their tokens. */
export function textBytes(body: Record<string, unknown>): number {
  const isMedia = (name: string, value: unknown): boolean =>
    typeof value === 'string' && (name === 'data' || /^data:[^,]{0,100};base64,/.test(value))
  return Buffer.byteLength(JSON.stringify(body, (name, value: unknown) => (isMedia(name, value) ? '' : value)))
}

function messagesOf(item: unknown): Message[] {
  if (!isRecord(item)) return [{ role: 'user', content: textOf(item) }]
  if (item.type === 'function_call') return [{ role: 'assistant', content: '', toolCalls: [callOf(item)] }]
  if (item.type === 'function_call_output')
    return [{ role: 'tool', content: textOf(item.output), toolCallId: textOf(item.call_id) }]
  const role = ROLES.find((known) => known === item.role)
  if (!role) return []
  const toolCalls = Array.isArray(item.tool_calls) ? item.tool_calls.filter(isRecord).map(callOf) : undefined
  return [{ role, content: textOf(item.content), toolCalls, toolCallId: textOf(item.tool_call_id) || undefined }]
}

function callOf(call: Record<string, unknown>): ToolCall {
  const { name, arguments: args } = isRecord(call.function) ? call.function : call
  return toolCallOf(textOf(call.call_id ?? call.id), textOf(name), args)
}

function toolOf(tool: Record<string, unknown>): ToolSpec {
  const { name = tool.type, description, parameters } = isRecord(tool.function) ? tool.function : tool
  return { name: textOf(name), description: textOf(description), parameters: isRecord(parameters) ? parameters : {} }
}

/** An image or a file is only named: its data would swell the journal. */
function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).join('\n')
  if (isRecord(content)) return typeof content.text === 'string' ? content.text : `[${textOf(content.type)}]`
  return typeof content === 'string' ? content : (JSON.stringify(content ?? undefined) ?? '')
}
