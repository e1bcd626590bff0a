import { unescape } from 'node:querystring'
import type { Connection } from './model.js'
import { mayBeSecret } from './routing.js'
import { isRecord } from './values.js'

/** Shorter keys are placeholders for local servers, such as `ollama`, and words that a reply may well use. */
const SHORTEST_IN_REPLIES = 8
const SHORTEST_IN_ERRORS = 4
/** So is a longer word, such as `anything`: taking it out of a reply would change the score. */
const WORD = /^[A-Za-z][a-z]{0,10}$/

/** The keys in use, kept out of whatever is stored or printed, since servers echo them. */
export class Secrets {
  /** Each with its form inside a JSON string. */
  private readonly values = new Map<string, string>()

  add(value: string | undefined): void {
    const key = value?.replace(/^(Bearer|Basic) /i, '')
    if (key) this.values.set(key, JSON.stringify(key).slice(1, -1))
  }

  addConnection({ apiKey, headers = {}, baseURL, proxy, aws }: Partial<Connection>): void {
    for (const key of [apiKey, aws?.accessKeyId, aws?.sessionToken]) this.add(key)
    const urls = [baseURL, proxy].flatMap((url) => (url && URL.canParse(url) ? new URL(url) : []))
    for (const { username, password } of urls) {
      if (!password) continue
      const [user, plain] = [unescape(username), unescape(password)]
      for (const form of [password, plain, Buffer.from(`${user}:${plain}`).toString('base64')]) this.add(form)
    }
    for (const [name, value] of [...Object.entries(headers), ...urls.flatMap((url) => [...url.searchParams])]) {
      if (typeof value !== 'string' || !mayBeSecret(name)) continue
      this.add(value)
      if (urls.some((url) => url.searchParams.has(name))) this.add(encodeURIComponent(value))
      // A server reads cookies one by one, and may echo one alone.
      if (/cookie/i.test(name)) for (const [, one] of value.matchAll(/="?([^;"]{8,})/g)) this.add(one)
    }
  }

  /** A server may also quote a key with its middle starred out. */
  scrubError(text: string): string {
    return this.replace(text, (key) => key.length >= SHORTEST_IN_ERRORS).replace(/\bsk-[\w*.-]{6,}/g, '[key]')
  }

  scrub<T>(value: T): T {
    if (this.values.size === 0) return value
    const json = JSON.stringify(value)
    if (!this.isIn(json)) return value
    const clean = (text: string): string =>
      this.replace(text, (key) => key.length >= SHORTEST_IN_REPLIES && !WORD.test(key))
    return JSON.parse(json, (_name, item: unknown) => {
      if (typeof item === 'string') return clean(item)
      return isRecord(item) ? Object.fromEntries(Object.entries(item).map(([name, one]) => [clean(name), one])) : item
    }) as T
  }

  private isIn(json: string): boolean {
    for (const [value, inJson] of this.values)
      if (value.length >= SHORTEST_IN_REPLIES && json.includes(inJson)) return true
    return false
  }

  private replace(text: string, isSecret: (key: string) => boolean): string {
    let clean = text
    for (const value of this.values.keys()) if (isSecret(value)) clean = clean.replaceAll(value, '[key]')
    return clean
  }
}
