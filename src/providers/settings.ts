/** The settings that the two APIs spell differently, and the rest under their wire names. */
export interface WireSettings {
  maxTokens: number | undefined
  /** The user wrote Chat Completions' newer name for the limit, and gets it. */
  asCompletionTokens: boolean
  effort: unknown
  seed: number | undefined
  rest: Record<string, unknown>
}

export function readSettings(settings: Record<string, unknown>): WireSettings {
  const wire = Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [
      name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      value,
    ]),
  )
  const { max_tokens, max_output_tokens, max_completion_tokens, reasoning_effort, effort, seed, ...rest } = wire
  return {
    maxTokens: (max_tokens ?? max_output_tokens ?? max_completion_tokens) as number | undefined,
    asCompletionTokens: max_completion_tokens !== undefined,
    effort: reasoning_effort ?? effort,
    seed: seed as number | undefined,
    rest,
  }
}
