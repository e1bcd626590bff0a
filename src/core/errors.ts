/** A fault that the user can mend. Its message says what, where and what to do, so it is shown without a stack. */
export class UserError extends Error {
  override name = 'PromptbenchError'

  constructor(message: string) {
    super(message)
    this.stack = `${this.name}: ${message}`
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
