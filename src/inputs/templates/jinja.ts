import { toLiteral } from './literal.js'

const TAG =
  /\{%-?\s*(raw|verbatim)\s*-?%\}(.*?)\{%-?\s*end\1\s*-?%\}|\{#.*?#\}|\{\{(-?)(.*?)(-?)\}\}|\{%(-?)(.*?)(-?)%\}/gs
const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`
const VALUE = new RegExp(
  String.raw`^(?:${STRING}|-?\d+(?:\.\d+)?|[\p{L}_][\p{L}\w]*(?:\.[\p{L}\w]+|\[(?:${STRING}|[\w.]+)\])*)$`,
  'u',
)

/** Liquid's names for the filters that mean the same. An empty name is a filter that changes nothing here. */
const FILTERS = new Map(
  Object.entries({
    ...Object.fromEntries(
      'capitalize default escape first last replace reverse round sort abs'.split(' ').map((name) => [name, name]),
    ),
    d: 'default',
    dump: 'json',
    tojson: 'json',
    upper: 'upcase',
    lower: 'downcase',
    trim: 'strip',
    length: 'size',
    count: 'size',
    join: 'join',
    urlencode: 'url_encode',
    safe: '',
    string: '',
  }),
)

class Untranslatable extends Error {}

/** A Jinja or Nunjucks template in Liquid, line for line. The tags that have no equal are `left` as they were. */
export function fromJinja(text: string): { liquid: string; left: string[] } {
  const left: string[] = []
  const liquid = text.replace(TAG, (whole: string, ...groups: (string | undefined)[]) => {
    const [, raw, a, output, b, c, tag, d] = groups
    try {
      if (raw !== undefined) return toLiteral(raw)
      if (output !== undefined) return `{{${a} ${expression(output)} ${b}}}`
      if (tag !== undefined) return `{%${c} ${statement(tag.trim(), d)} ${d}%}`
      return whole.includes('\n') ? `{% comment %}${whole.replace(/[^\n]/g, '')}{% endcomment %}` : ''
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error
      left.push(whole)
      return whole
    }
  })
  return { liquid, left }
}

function statement(tag: string, trim: string = ''): string {
  const [, name = '', rest = ''] = /^(\w+)\s*(.*)$/s.exec(tag) ?? []
  if (['else', 'endif', 'endfor'].includes(name) && rest === '') return name
  if (name === 'if') return `if ${condition(rest)}`
  if (name === 'elif' || name === 'elseif') return `elsif ${condition(rest)}`
  const [, first, second, source] = /^(\w+)(?:\s*,\s*(\w+))?\s*(?:\bin\b|=)(.*?)(?:\.items\(\))?$/s.exec(rest) ?? []
  if (source === undefined || (name !== 'for' && name !== 'set')) throw new Untranslatable()
  if (name === 'set') return `assign ${first} = ${expression(source)}`
  if (second === undefined) return `for ${first} in ${value(source)}`
  return `for pair in ${value(source)} ${trim}%}{% assign ${first} = pair[0] %}{% assign ${second} = pair[1]`
}

function condition(text: string): string {
  const parts = split(text, /\s+(and|or)\s+/y)
  // Liquid has no brackets, and reads from the right.
  if (parts.includes('and') && parts.lastIndexOf('or') > parts.indexOf('and')) throw new Untranslatable()
  return parts.map((part, index) => (index % 2 === 1 ? part : comparison(part.trim(), parts[index + 1]))).join(' ')
}

/** `next` is the `and` or `or` that follows it. */
function comparison(text: string, next: string | undefined): string {
  const operand = (one: string): string => value(one.replace(/\s*\|\s*(length|count)\s*$/, '.size'))
  const [, subject, not] = /^(.*?)\s+is\s+(not\s+)?defined$/s.exec(text) ?? []
  if (subject) return `${value(subject)} ${not ? '==' : '!='} nil`
  const [a = '', operator, b, more] = split(text, /\s*([=!]==?|[<>]=?)\s*|\s+(in)\s+/y)
  if (more !== undefined) throw new Untranslatable()
  if (b !== undefined && operator === 'in') return `${value(b)} contains ${value(a)}`
  if (b !== undefined) return `${operand(a)} ${operator?.slice(0, 2)} ${operand(b)}`
  // In Jinja an empty text or list is false, and so is 0.
  const isNegated = /^not\s/.test(a)
  const tested = operand(a.replace(/^not\s/, ''))
  if (/\.(size|length)$/.test(tested)) return `${tested} ${isNegated ? '==' : '>'} 0`
  const [sign, joint] = isNegated ? ['==', 'or'] : ['!=', 'and']
  return `${tested} ${sign} blank${(next ?? joint) === joint ? ` ${joint} ${tested} ${sign} 0` : ''}`
}

function expression(text: string): string {
  const [head = '', ...filters] = split(text, /(\|)/y).filter((_, index) => index % 2 === 0)
  const choices = split(head, /\s+(or)\s+/y).filter((_, index) => index % 2 === 0)
  return [choices.map(value).join(' | default: '), ...filters.map(filter).filter(Boolean)].join(' | ')
}

function filter(text: string): string {
  const [, name = '', list = ''] = /^\s*(\w+)\s*(?:\((.*)\))?\s*$/s.exec(text) ?? []
  const liquidName = FILTERS.get(name)
  if (liquidName === undefined) throw new Untranslatable()
  const args = list.trim() ? split(list, /(,)/y).filter((_, index) => index % 2 === 0) : name === 'join' ? ["''"] : []
  const taken = liquidName === 'default' ? args.slice(0, 1) : args
  return taken.length > 0 ? `${liquidName}: ${taken.map(value).join(', ')}` : liquidName
}

function value(text: string): string {
  const trimmed = text.trim()
  // The environment may hold keys, and differs between machines.
  if (!VALUE.test(trimmed) || trimmed.startsWith('env.')) throw new Untranslatable()
  if (/^(True|False|None|none)$/.test(trimmed)) return trimmed.toLowerCase().replace('none', 'nil')
  return trimmed.replace(/^loop\.(rev)?/, (_, reversed) => (reversed ? 'forloop.r' : 'forloop.'))
}

/** The pieces of `text` and the separators between them, which are not looked for inside quotes. */
function split(text: string, separator: RegExp): string[] {
  const quote = new RegExp(STRING, 'y')
  const pieces = ['']
  for (let at = 0; at < text.length;) {
    separator.lastIndex = quote.lastIndex = at
    const found = separator.exec(text)
    const piece = found?.[0] ?? quote.exec(text)?.[0] ?? text.charAt(at)
    if (found) pieces.push(piece.trim(), '')
    else pieces[pieces.length - 1] += piece
    at += piece.length
  }
  return pieces
}
