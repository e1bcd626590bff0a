import type { ToolCall, Usage } from '../core/messages.js'

/** Drops a local model's thinking, which is not its answer. Chat templates often hold the opening tag themselves. */
export function withoutThinking(text: string): string {
  const opens = /^\s*<(think|thinking)>/.exec(text)
  const closes = /<\/(think|thinking)>/.exec(text)
  if (!closes) return opens ? '' : text
  // An answer that shows a whole pair of tags further in is talking about them.
  if (!opens && text.lastIndexOf(`<${closes[1]}>`, closes.index) >= 0) return text
  return text.slice(closes.index + closes[0].length).trimStart()
}

type Count = number | null | undefined

export function usageOf(counts: {
  input: Count
  output: Count
  total?: Count
  cached?: Count
  cacheWrite?: Count
  reasoning?: Count
}): Usage | null {
  const { input, output } = counts
  if (typeof input !== 'number' || typeof output !== 'number') return null
  // Some gateways leave thinking out of the output count, but still bill it.
  const outputTokens = Math.max(output, (counts.total ?? 0) - input)
  // No request is free of tokens: a server that says so does not count.
  if (input < 0 || outputTokens < 0 || input + outputTokens === 0) return null
  return {
    inputTokens: input,
    cachedTokens: counts.cached ?? 0,
    cacheWriteTokens: counts.cacheWrite ?? 0,
    outputTokens,
    reasoningTokens: counts.reasoning ?? outputTokens - output,
    totalTokens: input + outputTokens,
  }
}

export function toolCallOf(id: string, name: string, args: unknown): ToolCall {
  if (typeof args !== 'string') return { id, name, arguments: args ?? {} }
  try {
    return { id, name, arguments: JSON.parse(args || '{}') }
  } catch {
    return { id, name, arguments: args }
  }
}

export function argumentsText(call: ToolCall): string {
  return typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments)
}
