import { canonicalJson } from '../../../core/hash.js'
import type { Check } from './checks.js'
import { Code, literal, member, unique } from './code.js'
import type { Fields } from './config-files.js'

export interface Criteria {
  /** The source of each `trial`. */
  blocks: string[]
  /** For each test, what differs between tests, by the criterion's name. */
  expected: Fields[]
}

/**
 * Joins the checks of all tests into criteria, so that a reply's score is the same weighted mean as in promptfoo.
 * With `isRich`, a reply may be tool calls or an object rather than a text.
 */
export function criteriaOf(tests: Check[][], isRich: boolean): Criteria {
  const groups = new Map<string, Map<number, Check>>()
  for (const [index, checks] of tests.entries()) {
    const seen = new Set<string>()
    for (const check of checks) {
      const key = unique(canonicalJson([check.shape, typeof check.value]), seen)
      groups.set(key, (groups.get(key) ?? new Map<number, Check>()).set(index, check))
    }
  }
  const names = new Set<string>()
  const expected = tests.map((): [string, unknown][] => [])
  const blocks = [...groups.values()].flatMap((group) => {
    const [first] = group.values()
    if (!first) return []
    // Every object answers to names such as "constructor", which would make a criterion apply to all cases.
    const name = unique(first.shape.name in {} ? `${first.shape.name} check` : first.shape.name, names, ' ')
    const isForAll = group.size === tests.length
    const isFixed = isForAll && new Set([...group.values()].map(({ value }) => canonicalJson(value))).size === 1
    if (!isFixed) for (const [index, { value }] of group) expected[index]?.push([name, value ?? true])
    const value =
      first.value === undefined ? undefined : isFixed ? literal(first.value, '    ') : `expected${member(name)}`
    const options = [
      first.shape.weight === 1 ? '' : `weight: ${first.shape.weight}`,
      isForAll ? '' : `when: expects(${literal(name)})`,
    ].filter(Boolean)
    return `trial(${literal(name)}, ${options.length > 0 ? `{ ${options.join(', ')} }, ` : ''}${blockOf(first, value, isRich)})`
  })
  return { blocks, expected: expected.map((entries) => Object.fromEntries(entries)) }
}

function blockOf({ shape, mapping, value: written }: Check, value: string | undefined, isRich: boolean): string {
  const context = literal({ vars: new Code('input'), config: shape.config }, '    ')
  const given = isRich ? 'outputOf(reply)' : 'reply.text'
  const transformed = shape.transforms.reduce((inner, name) => `await ${name}(${inner}, ${context})`, given)
  const output = shape.transforms.length > 0 ? 'output' : given
  const statements = mapping.write({
    text: output === 'reply.text' ? output : `textOf(${output})`,
    output,
    value,
    isData: typeof written === 'object',
    not: shape.isNegated ? '.not' : '',
    threshold: shape.threshold,
    model: shape.model ?? (mapping.model === 'text' ? 'judgeModel' : 'embeddingModel'),
    script: shape.script ?? '',
    context,
  })
  const body = output === 'output' ? `const output = ${transformed}\n${statements}` : statements
  const parameters = ['reply', 'input', 'expected'].filter((name) => uses(body, name))
  return `${uses(body, 'await') ? 'async ' : ''}({ ${parameters.join(', ')} }) => {\n${body.replace(/^(?! {4})/gm, '    ')}\n  }`
}

/** Whether generated source has this name outside its texts. */
export function uses(source: string, name: string): boolean {
  return new RegExp(`(?<![.\\w])${name}\\b`).test(source.replace(/'(?:[^'\\\n]|\\.)*'/g, ''))
}
