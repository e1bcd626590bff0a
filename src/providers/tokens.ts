import type { ModelRequest } from '../core/messages.js'

/** English runs to about four characters a token. */
export function estimateTokens(characters: number): number {
  return Math.ceil(characters / 4)
}

/** The size of what a model is shown. No tokeniser makes more tokens than there are bytes. */
export function requestBytes(request: ModelRequest): number {
  return Buffer.byteLength(JSON.stringify(request))
}
