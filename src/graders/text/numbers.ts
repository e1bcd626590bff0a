const DIGITS = [
  String.raw`\d{1,3}(?:(?:,\d{2}){0,4},\d{3})+(?:\.\d+)?(?!\d)`, // 1,200.50 and 1,20,000
  String.raw`\d{1,3}(?:\.\d{3}){1,6},\d+`, // 1.200,50
  String.raw`\d{1,3}(?:\.\d{3}){2,6}(?!\d)`, // 1.200.000
  String.raw`(?<!\d,)\d+,\d{1,2}(?!,?\d)`, // 12,50, but not the list 1,2,3
  String.raw`\d+(?:\.\d+)?(?:e[+-]?\d{1,3}(?![a-z\d]))?`,
  String.raw`(?<!\.)\.\d+`,
].join('|')

/** A number in lower-case text. A hyphen after a word or a number, as in "5-7", is no minus sign. */
export const NUMBER = String.raw`(?:(?<![a-z\d%)-])-)?(?:\p{Sc}-?|(?<![a-z\d]))(?:${DIGITS})`

const EVERY = new RegExp(NUMBER, 'gu')
const WHOLE = new RegExp(`^\\+?${NUMBER}%?$`, 'u')

export function numbersIn(text: string): number[] {
  return (plain(text).match(EVERY) ?? []).map(valueOf)
}

/** The value of a text that is one number and nothing else. */
export function parseNumber(text: string): number | undefined {
  return WHOLE.test(plain(text).trim()) ? numbersIn(text)[0] : undefined
}

/** The value of a match of `NUMBER`. */
export function valueOf(written: string): number {
  const bare = written.replace(/\p{Sc}/u, '').replace('--', '-')
  const continental = /,\d{1,2}$|\.\d+[.,]/.test(bare)
  return Number(continental ? bare.replaceAll('.', '').replace(',', '.') : bare.replaceAll(',', ''))
}

/** Allows for binary rounding, so that 0.1 + 0.2 is 0.3 and 1.1 is within 0.1 of 1. */
export function isClose(actual: number, expected: number, tolerance: number): boolean {
  const whole = Number.isInteger(actual) && Number.isInteger(expected)
  return (
    Math.abs(actual - expected) <=
    tolerance + (whole ? 0 : 4 * Number.EPSILON * Math.max(Math.abs(expected), tolerance))
  )
}

/** Rewrites typographic minus signs, the thin spaces between thousands and LaTeX's `1{,}200`. */
export function plainDigits(text: string): string {
  return text
    .replaceAll('−', '-')
    .replaceAll('{,}', ',')
    .replace(/(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))/g, '')
}

function plain(text: string): string {
  return plainDigits(text).toLowerCase()
}
