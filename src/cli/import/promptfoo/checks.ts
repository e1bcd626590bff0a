import { isRecord, listOf } from '../../../core/values.js'
import { fromJinja } from '../../../inputs/templates/jinja.js'
import { parseTemplate } from '../../../inputs/templates/liquid.js'
import { ASSERTIONS } from './assertions.js'
import type { Mapping } from './mapping.js'
import { type ConfigFiles, type Fields, fieldsOf, isReference, Left } from './config-files.js'
import { modelOf } from './providers.js'
import type { Scripts } from './scripts.js'
import type { Test } from './tests.js'

/** One assertion of one test. Those of the same shape in different tests are one criterion. */
export interface Check {
  shape: Shape
  mapping: Mapping
  value: unknown
}

export interface Shape {
  name: string
  type: string
  isNegated: boolean
  weight: number
  threshold?: number
  /** The source of the model that judges, or that embeds. */
  model?: string
  /** Names of functions in the eval file. */
  script?: string
  transforms: string[]
  config?: unknown
}

const READ_KEYS = ['type', 'value', 'threshold', 'weight', 'metric', 'provider', 'transform', 'config', 'description']

/** The checks of a test. Any other assertion is listed. */
export async function checksOf(test: Test, scripts: Scripts, files: ConfigFiles): Promise<Check[]> {
  const checks: Check[] = []
  const add = async (given: unknown, where: string, share: number, metric?: unknown): Promise<void> => {
    if (isReference(given)) {
      const listed = await files.attempt(where, async () => (await files.load(given)).flat())
      for (const one of listed ?? []) if (!isReference(one)) await add(one, where, share, metric)
      return
    }
    const assertion: Fields = { metric, ...fieldsOf(given) }
    const type = typeof assertion.type === 'string' ? assertion.type : JSON.stringify(given)
    if (type === 'assert-set') {
      const members = listOf(assertion.assert)
      const total = members.reduce((sum: number, one) => sum + weightOf(fieldsOf(one)), 0) || 1
      if ('threshold' in assertion)
        files.leave(where, "an assert-set's threshold is not carried over. Its members count one by one.")
      for (const one of members) await add(one, where, (share * weightOf(assertion)) / total, assertion.metric)
      return
    }
    try {
      checks.push(await checkOf(assertion, type, share, where))
    } catch (error) {
      if (!(error instanceof Left)) throw error
      const value = JSON.stringify(assertion.value)?.replace(/^(.{80}).+$/, '$1…')
      // An address can hold a key.
      const shown = value === undefined || type.endsWith('webhook') ? '' : ` ${value}`
      files.leave(where, `the assertion ${type}${shown} is not checked: ${error.message}`)
    }
  }

  async function checkOf(assertion: Fields, written: string, share: number, where: string): Promise<Check> {
    const type = written.replace(/^not-/, '')
    const mapping = ASSERTIONS.get(type)
    if (!mapping) throw new Left('it has no equal. Write it as a trial block.')
    const unread = Object.keys(assertion).find((key) => !READ_KEYS.includes(key))
    if (unread === 'contextTransform') throw new Left('its contextTransform has no equal. Write it as a trial block.')
    if (unread) files.leave(where, `the ${unread} of ${written} is not carried over.`)
    const threshold = assertion.threshold == null ? undefined : Number(assertion.threshold)
    if (Number.isNaN(threshold)) throw new Left('its threshold is not a number.')
    const isScript = type === 'javascript'
    const given = isScript ? undefined : await rendered(assertion.value, test.vars, files)
    const value = mapping.read(given, test.vars, threshold)
    if (mapping.lacks && threshold !== undefined)
      files.leave(where, `the threshold of ${written} is not carried over: ${mapping.lacks}`)
    const provider = mapping.model && providerFor(mapping.model, assertion.provider, test.options.provider)
    const model = provider
      ? await files.attempt(`${where}, which gets the default ${mapping.model} model`, async () =>
          modelOf(await files.resolved(provider), where, files),
        )
      : undefined
    const transforms = [test.options.transform ?? test.options.postprocess, assertion.transform].filter(
      (one) => one != null,
    )
    const metric = await rendered(assertion.metric, test.vars, files)
    const shape: Shape = {
      name: typeof metric === 'string' && metric.trim() ? metric.trim() : written,
      type,
      isNegated: type !== written,
      weight: Number((share * weightOf(assertion)).toPrecision(6)),
      threshold,
      model: model?.source,
      script: isScript ? scripts.add('check', assertion.value) : undefined,
      transforms: transforms.map((one) => scripts.add('transform', one)),
      config: isScript ? assertion.config : undefined,
    }
    return { shape, mapping, value }
  }

  for (const { assertion, where } of test.assertions) await add(assertion, where, 1)
  return checks
}

function weightOf({ weight }: Fields): number {
  return Number(weight ?? 1) >= 0 ? Number(weight ?? 1) : 1
}

/** A provider may be given for each kind of model. One that is given for all judges, and embeds only if it can. */
function providerFor(kind: 'text' | 'embedding', own: unknown, shared: unknown): unknown {
  const given = own ?? shared
  if (isRecord(given) && ('text' in given || 'embedding' in given)) return given[kind]
  return kind === 'text' || own != null || JSON.stringify(given ?? '').includes('embedding') ? given : undefined
}

/** A value with its files read and the test's variables filled in. */
async function rendered(given: unknown, vars: Fields, files: ConfigFiles): Promise<unknown> {
  if (Array.isArray(given)) return Promise.all(given.map((one) => rendered(one, vars, files)))
  const value = await files.resolved(given)
  if (typeof value !== 'string' || !/\{[{%]/.test(value)) return value
  const whole = /^\{\{\s*(\w+)\s*\}\}$/.exec(value)?.[1]
  if (whole && Object.hasOwn(vars, whole) && typeof vars[whole] === 'object') return vars[whole]
  const { liquid, left } = fromJinja(value)
  if (left.length > 0) throw new Left(`${left.join(' ')} has no equal in Liquid.`)
  try {
    const template = parseTemplate(liquid)
    const blanks = Object.fromEntries(template.variables.map((name) => [name, '']))
    return template.render({ ...blanks, ...vars }, { input: vars, now: () => NaN })[0]?.content ?? ''
  } catch {
    throw new Left('its value is a template that does not render.')
  }
}
