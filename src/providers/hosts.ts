const VENDORS = [
  ['openai', /(^|\.)api\.openai\.com$/],
  ['azure', /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$|\.api\.cognitive\.microsoft\.com$/],
  ['anthropic', /^api\.anthropic\.com$/],
] as const

/** Whose server a URL is, for those with regional hosts or rules of their own. The names are the price list's. */
export function vendorAt(url: string): (typeof VENDORS)[number][0] | undefined {
  const { hostname } = new URL(url)
  return VENDORS.find(([, hosts]) => hosts.test(hostname))?.[0]
}

export function isLocal(url: string): boolean {
  return /^https?:\/\/(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])[:/]/.test(url)
}

/** OpenAI's reasoning models refuse `max_tokens`, on Azure too. Its API versions from before them know no other name. */
export function takesCompletionTokens(url: string): boolean {
  const vendor = vendorAt(url)
  if (vendor !== 'azure') return vendor === 'openai'
  const { pathname, searchParams } = new URL(url)
  return !pathname.startsWith('/models') && (searchParams.get('api-version') ?? 'v1') >= '2024-08'
}
