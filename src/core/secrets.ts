import type { Connection } from './model.js'

/** Shorter keys are placeholders for local servers, such as `ollama`, and words that a reply may well use. */
const SHORTEST_IN_REPLIES = 8
const SHORTEST_IN_ERRORS = 4
/** So is a longer word, such as `anything`: taking it out of a reply would change the score. */
const WORD = /^[A-Za-z][a-z]{0,10}$/

/** The keys in use, kept out of whatever is stored or printed, since servers echo them. */
export class Secrets {
  private readonly values = new Set<string>()

  add(value: string | undefined): void {
    if (value) this.values.add(value.replace(/^(Bearer|Basic) /i, ''))
  }

  addConnection({ apiKey, headers = {}, baseURL }: Connection): void {
    this.add(apiKey)
    const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined
    this.add(url?.password)
    for (const [name, value] of [...Object.entries(headers), ...(url?.searchParams ?? [])]) {
      if (/auth|key|token|secret/i.test(name)) this.add(value)
    }
  }

  /** A server may also quote a key with its middle starred out. */
  scrubError(text: string): string {
    return this.replace(text, (key) => key.length >= SHORTEST_IN_ERRORS).replace(/\bsk-[\w*.-]{6,}/g, '[key]')
  }

  scrub<T>(value: T): T {
    if (this.values.size === 0) return value
    const json = JSON.stringify(value)
    const clean = this.replace(json, (key) => key.length >= SHORTEST_IN_REPLIES && !WORD.test(key))
    return clean === json ? value : (JSON.parse(clean) as T)
  }

  private replace(text: string, isSecret: (key: string) => boolean): string {
    let clean = text
    for (const value of this.values) if (isSecret(value)) clean = clean.replaceAll(value, '[key]')
    return clean
  }
}
