import { extname, resolve } from 'node:path'
import { addFault, shownPath, type InputContext } from '../../core/input-context.js'
import { JsonFault, parseJson, type Located } from './json.js'
import { MAX_FILE_BYTES, MAX_YAML_BYTES } from '../limits.js'
import type { SchemaIssue } from '../../core/standard-schema.js'
import { readText } from './text.js'
import type { KeyPath } from '../values.js'

export interface Document extends Located {
  /** `path:line` of a key path. */
  whereIs: (path: KeyPath) => string
}

/** As `parseJson`, but a fault is added and gives `undefined`. */
export function tryJson(text: string, file: string, firstLine: number, ctx: InputContext): Located[] | undefined {
  try {
    return parseJson(text, firstLine)
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error
    addFault(ctx, `${file}:${error.line}`, error.message)
    return undefined
  }
}

/** The top-level values of the JSON or YAML file at an absolute path. */
export async function readValues(path: string, ctx: InputContext): Promise<Located[] | undefined> {
  const isJson = extname(path).toLowerCase().includes('json')
  const text = readText(path, isJson ? MAX_FILE_BYTES : MAX_YAML_BYTES, ctx)
  if (text === undefined) return undefined
  if (isJson) return tryJson(text, shownPath(path, ctx), 1, ctx)
  const { parseYaml } = await import('./yaml.js')
  return parseYaml(text, shownPath(path, ctx), ctx)
}

/** A JSON or YAML file as one value, which is `null` for an empty file. Gives `undefined` after a fault. */
export async function readDocument(path: string, ctx: InputContext): Promise<Document | undefined> {
  const absolute = resolve(ctx.dir, path)
  const file = shownPath(absolute, ctx)
  const values = await readValues(absolute, ctx)
  if (!values) return undefined
  const [first = { value: null, lineOf: () => 1 }, second] = values
  if (!second) return { ...first, whereIs: (keys) => `${file}:${first.lineOf(keys)}` }
  addFault(ctx, `${file}:${second.lineOf([])}`, 'a second document starts here. Join the two into one.')
  return undefined
}

export function pathOf(issue: SchemaIssue): KeyPath {
  return (issue.path ?? []).map((part) => (typeof part === 'object' ? part.key : part))
}

/** Adds a fault for each of a schema's issues, at the place that `whereIs` gives for its key path. */
export function addIssues(
  issues: readonly SchemaIssue[],
  whereIs: (path: KeyPath) => string,
  ctx: InputContext,
  fix: string = 'Correct it.',
): void {
  for (const issue of issues) {
    const path = pathOf(issue)
    const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('')
    const message = `${name && `${name.replace(/^\./, '')}: `}${issue.message.replace(/\.$/, '')}. ${fix}`
    addFault(ctx, whereIs(path), message, message.replace(/\[\d+\]/g, '[]'))
  }
}
