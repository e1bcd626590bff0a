import { parse } from 'node:path'
import { isRecord, listOf } from '../../../core/values.js'
import { isConversation, parsedIfJson } from '../../../inputs/formats/messages.js'
import { fromJinja } from '../../../inputs/templates/jinja.js'
import { partsIn, turn } from '../../../inputs/templates/prompt-formats.js'
import { slug, unique } from './code.js'
import { type ConfigFiles, type Fields, isCodeFile, isReference, Left } from './config-files.js'

export interface ImportedPrompt {
  name: string
  /** In Liquid. */
  text: string
}

interface Written {
  label: unknown
  text: string
  path?: string
}

export const LOADED = '_loaded'
const PATH = /^[^\s{}]+\.(txt|md|j2|jinja2?|njk|jsonl?|ya?ml|csv)$/i
const JSON_VALUE = String.raw`"(?:\{\{.*?\}\}|[^"\\]|\\.)*"|\{\{.*?\}\}`
const JSON_MESSAGE = new RegExp(
  String.raw`\{\s*"role"\s*:\s*(${JSON_VALUE})\s*,\s*"content"\s*:\s*(${JSON_VALUE})\s*\}`,
  'gs',
)

/** A config's prompts as Liquid templates. `options` are those of its default test. */
export async function importPrompts(given: unknown, options: Fields, files: ConfigFiles): Promise<ImportedPrompt[]> {
  const isMap = isRecord(given) && !('raw' in given || 'id' in given)
  const entries = isMap ? Object.entries(given).map(([id, label]) => ({ id, label })) : listOf(given)
  const names = new Set<string>()
  const prompts: ImportedPrompt[] = []
  for (const [index, entry] of entries.entries()) {
    const where = `prompts[${index}]`
    await files.attempt(where, async () => {
      for (const written of writtenIn(entry, files)) {
        const name = unique(slug(written.label) || `prompt-${prompts.length + 1}`, names)
        const { liquid, left } = await translate({ ...written, text: withoutLoads(written.text) }, options, files)
        for (const tag of left) files.leave(`the prompt "${name}"`, `${tag} has no equal in Liquid. Rewrite it there.`)
        prompts.push({ name, text: liquid })
      }
      if (isRecord(entry) && 'config' in entry)
        files.leave(where, "a prompt's own config is not carried over. Set it on a model.")
    })
  }
  return prompts
}

/** Liquid cannot parse JSON, so `(style | load)` becomes a variable of its own, which the dataset fills. */
function withoutLoads(text: string): string {
  return text.replace(/\(\s*(\w+)\s*\|\s*load\s*\)/g, `$1${LOADED}`)
}

function writtenIn(entry: unknown, files: ConfigFiles): Written[] {
  if (isConversation(entry)) return [{ label: undefined, text: JSON.stringify(entry) }]
  const { raw, id, label } = isRecord(entry) ? entry : { raw: entry, id: undefined, label: undefined }
  const source = raw ?? id
  if (typeof source !== 'string') throw new Left('this is neither a text nor a file.')
  if (/^(exec:|(langfuse|portkey|helicone):\/\/)/.test(source) || (!/\s/.test(source) && isCodeFile(source))) {
    throw new Left(
      `${source} makes the prompt when it is run. Write it as a template, or as a function in \`prompts\`.`,
    )
  }
  if (!isReference(source) && !PATH.test(source))
    return [{ label: label ?? (raw === undefined ? undefined : id), text: source }]
  return files.find(source).flatMap((path) => {
    const { name, ext } = parse(path)
    if (ext === '.csv') throw new Left(`${source} is a table of prompts. Put each in a file of its own.`)
    const text = files.text(path)
    const pieces = ext === '.txt' ? text.split(/^---[ \t]*$/m) : ext === '.jsonl' ? text.split('\n') : undefined
    const texts = pieces?.map((piece) => piece.trim()).filter(Boolean) ?? [text]
    return texts.map((one) => ({ label: label ?? name, text: one, path: pieces ? undefined : path }))
  })
}

async function translate(
  { text, path }: Written,
  options: Fields,
  files: ConfigFiles,
): Promise<ReturnType<typeof fromJinja>> {
  const ctx = { ...files.ctx, faults: [] }
  const isChat = /^\s*(\{[%#].*?[%#]\}\s*)*\[.*"role"\s*:/s.test(text)
  if (isChat && parsedIfJson(text) === text) return fromTaggedJson(text)
  const parts = await partsIn(
    { text, path, dir: ctx.dir, whereIs: (line) => `${path ? parse(path).base : 'line'}:${line}` },
    ctx,
  )
  if (!parts) throw new Left(ctx.faults.join(' '))
  if (!parts[0]?.role) {
    // A list of messages that is dumped alone is sent as messages, here as there.
    const whole = text.replace(/^\s*\{\{\s*(\w+)\s*\|\s*dump\s*\}\}\s*$/, '{{ $1 }}')
    return fromJinja([options.prefix, whole, options.suffix].filter((part) => typeof part === 'string').join(''))
  }
  if (options.prefix || options.suffix)
    files.leave('defaultTest', 'a prefix or suffix is not added to a list of messages.')
  const messages = parts.map(({ role, origin }) => ({ role, ...fromJinja(origin.text) }))
  return {
    liquid: messages.map(({ role, liquid }) => `{% role '${role}' %}\n${liquid}\n{% endrole %}\n`).join('\n'),
    left: messages.flatMap(({ left }) => left),
  }
}

/** Messages that are JSON only once their loops have run. Each becomes a turn, inside the same loops. */
function fromTaggedJson(text: string): ReturnType<typeof fromJinja> {
  const unreadable = new Left('its JSON is put together by tags in a way that has no equal. Write it with {% role %}.')
  const unquoted = (value: string): string => {
    if (!value.startsWith('"')) return value.replace(/\|\s*dump\s*(\|\s*safe\s*)?\}\}$/, '}}')
    return value.slice(1, -1).replace(/\\(u[\da-f]{4}|["\\/bfnrt])/gi, (escape) => JSON.parse(`"${escape}"`) as string)
  }
  const pieces = text.split(JSON_MESSAGE).map((piece, index) => {
    if (index % 3 === 1) return { liquid: `${turn(unquoted(piece))}\n`, left: [] }
    if (index % 3 === 2) return fromJinja(`${unquoted(piece)}\n`)
    const tags = /\{%.*?%\}|\{#.*?#\}/gs
    if (/[^\s,[\]]/.test(piece.replace(tags, ''))) throw unreadable
    return fromJinja((piece.match(tags) ?? []).map((tag) => `${tag}\n`).join(''))
  })
  return { liquid: pieces.map(({ liquid }) => liquid).join(''), left: pieces.flatMap(({ left }) => left) }
}
