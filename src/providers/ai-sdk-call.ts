import { MISCONFIGURED } from '../core/failure.js'
import { Secrets } from '../core/secrets.js'
import { failureInBody } from './failure.js'
import { type Failure, failureOf, ProviderError } from '../core/failure.js'
import type { AiSdkModel } from '../core/model.js'
import type { Completion, Message, Outcome, Provider, Usage } from '../core/messages.js'
import { toolCallOf, usageOf, withoutThinking } from './reading.js'

type HeaderValues = Record<string, string>

/** v2 counts are flat; those of v3 and v4 are nested. */
interface SdkUsage {
  inputTokens?: number | { total?: number; cacheRead?: number; cacheWrite?: number }
  outputTokens?: number | { total?: number; reasoning?: number }
  totalTokens?: number
  reasoningTokens?: number
  cachedInputTokens?: number
}

interface SdkResult {
  content: (
    | { type: 'text'; text: string; providerMetadata?: { openai?: { phase?: string } } }
    | { type: 'tool-call'; toolCallId: string; toolName: string; input: unknown; providerExecuted?: boolean }
    | { type: 'reasoning' }
  )[]
  finishReason: string | { unified: string; raw?: string }
  usage?: SdkUsage
  warnings?: { type: string; feature?: string; setting?: string; details?: string; message?: string }[]
  response?: { modelId?: string; headers?: HeaderValues }
}

interface SdkError {
  name?: string
  responseHeaders?: HeaderValues
  data?: { error?: unknown }
}

export function aiSdkProvider(model: AiSdkModel, { maxTokens, seed, ...settings }: Record<string, unknown>): Provider {
  let known: Promise<Secrets> | undefined
  return async ({ messages, tools, outputSchema }, attempt) => {
    const secrets = await (known ??= secretsOf(model, settings.headers))
    const options = {
      maxOutputTokens: maxTokens,
      ...settings,
      // With one seed for all, every trial would be the same reply.
      seed: typeof seed === 'number' ? seed + attempt.sample : undefined,
      prompt: messages.map((message) => sdkMessage(message, messages)),
      tools: tools?.map(({ parameters, ...tool }) => ({ type: 'function', ...tool, inputSchema: parameters })),
      responseFormat: outputSchema && { type: 'json', name: 'reply', schema: outputSchema },
      abortSignal: attempt.signal,
    }
    try {
      const result = (await model.doGenerate(options as never)) as SdkResult
      attempt.onHeaders(result.response?.headers ?? {})
      return secrets.scrub(completionOf(result))
    } catch (error) {
      attempt.onHeaders((error as SdkError | undefined)?.responseHeaders ?? {})
      throw new ProviderError(secrets.scrub(sdkFailure(error)))
    }
  }
}

/** The specification hides a model's key, but the SDK's own packages keep it here, and servers echo keys. */
async function secretsOf(model: AiSdkModel, extra: unknown): Promise<Secrets> {
  const secrets = new Secrets()
  const add = (headers: unknown): void =>
    secrets.addConnection({ baseURL: '', api: 'chat', headers: headers as HeaderValues, fromEnvironment: false })
  add(extra)
  try {
    const { headers } = (model as { config?: { headers?: unknown } }).config ?? {}
    add(await (typeof headers === 'function' ? (headers as () => unknown)() : headers))
  } catch {
    // With no key this throws, and so will the call, which reports it.
  }
  return secrets
}

/** Only the message and the codes, since the SDK's errors also carry the request. */
function sdkFailure(error: unknown): Failure {
  const { name = '', data } = (error ?? {}) as SdkError
  const failure = failureOf(error)
  if (/^AI_(LoadAPIKey|LoadSetting|NoSuchModel)Error$/.test(name)) return { ...failure, code: MISCONFIGURED }
  const { code = failure.code, type = failure.type } = failureOf(data?.error)
  return { ...failure, code, type }
}

function sdkMessage({ role, content, toolCalls = [], toolCallId }: Message, all: Message[]): object {
  if (role === 'system' || role === 'developer') return { role: 'system', content }
  if (role === 'tool') {
    const toolName = all.flatMap((turn) => turn.toolCalls ?? []).find(({ id }) => id === toolCallId)?.name ?? ''
    return { role, content: [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value: content } }] }
  }
  const calls = toolCalls.map((call) => ({
    type: 'tool-call',
    toolCallId: call.id,
    toolName: call.name,
    input: call.arguments,
  }))
  return { role, content: content === '' && calls.length > 0 ? calls : [{ type: 'text', text: content }, ...calls] }
}

function completionOf({ content, finishReason, usage = {}, warnings = [], response }: SdkResult): Completion {
  const { unified, raw } = typeof finishReason === 'string' ? { unified: finishReason, raw: '' } : finishReason
  if (unified === 'error') throw failureInBody({ code: 'server_error', message: 'its finish reason is "error"' })
  const outcomes: Record<string, Outcome> = { length: 'truncated', 'content-filter': 'filtered' }
  const texts = content.flatMap((part) =>
    part.type === 'text' && part.providerMetadata?.openai?.phase !== 'commentary' ? part.text : [],
  )
  const toolCalls = content.flatMap((part) =>
    part.type === 'tool-call' && !part.providerExecuted ? toolCallOf(part.toolCallId, part.toolName, part.input) : [],
  )
  const notes = warnings.map(({ type, feature, setting, details, message }) => {
    const subject = feature ?? setting
    const what = subject && `${subject} is ${type.startsWith('unsupported') ? 'not supported' : `marked "${type}"`}`
    return [what, details ?? message].filter(Boolean).join(': ') || type
  })
  return {
    text: withoutThinking(texts.join('')),
    outcome: raw === 'refusal' ? 'refused' : (outcomes[unified] ?? 'answered'),
    toolCalls: toolCalls.length > 0 ? toolCalls : undefined,
    usage: sdkUsage(usage),
    returnedModel: response?.modelId,
    warnings: notes.length > 0 ? notes : undefined,
  }
}

function sdkUsage({ inputTokens: input, outputTokens: output, ...flat }: SdkUsage): Usage | null {
  if (typeof input === 'object' || typeof output === 'object') {
    const { total, cacheRead, cacheWrite } = typeof input === 'object' ? input : {}
    const { total: written, reasoning } = typeof output === 'object' ? output : {}
    return usageOf({ input: total, output: written, cached: cacheRead, cacheWrite, reasoning })
  }
  const { totalTokens: total, cachedInputTokens: cached, reasoningTokens: reasoning } = flat
  return usageOf({ input, output, total, cached, reasoning })
}
