import { readFileSync } from 'node:fs'

// These read what tsc prints, where each statement starts a line, and Preact's builds, which have one line.
const IMPORT = /(?<=^|;)import\s*(?:\{([^}]*)\}|(\w+))\s*from\s*["']([^"']+)["'];?/gm
const EXPORTED_DECLARATION = /^export (default )?((?:function|class|const) (\w+))/gm
const EXPORT_LIST = /(?<=^|[;}])export\s*\{([^}]*)\}(?:\s*from\s*["']([^"']+)["'])?;?/gm
const LINE_COMMENT = /^\s*\/\/.*\n?/gm

/**
 * Joins a module and all that it imports into one script, since a page on disk cannot import and the package is built
 * without a bundler. It knows only named and default imports, without cycles, and no export may be assigned again.
 */
export function linkScript(entry: URL): string {
  const names = new Map<string, string>()
  const modules: string[] = []

  function include(url: URL): string {
    const known = names.get(url.href)
    if (known) return known
    if (url.protocol !== 'file:') throw new Error(`the page imports ${url.href}, which a browser does not have`)
    const name = `$module${names.size}`
    names.set(url.href, name)
    const from = (path: string): string =>
      include(new URL(path.startsWith('.') ? path : import.meta.resolve(path), url))
    const exports: string[] = []
    const body = readFileSync(url, 'utf8')
      .replace(LINE_COMMENT, '')
      .replace(IMPORT, (_, list: string | undefined, single: string, path: string) => {
        const bindings = list === undefined ? `default: ${single}` : list.replaceAll(' as ', ': ')
        return `const {${bindings}} = ${from(path)};`
      })
      .replace(EXPORTED_DECLARATION, (_, isDefault: string | undefined, declaration: string, local: string) => {
        exports.push(`${isDefault ? 'default' : local}: ${local}`)
        return declaration
      })
      .replace(EXPORT_LIST, (_, list: string, path: string | undefined) => {
        for (const [, local, outer = local] of list.matchAll(/([\w$]+)(?: as ([\w$]+))?/g)) {
          exports.push(`${outer}: ${path ? `${from(path)}.` : ''}${local}`)
        }
        return ''
      })
    modules.push(`const ${name} = (() => {\n${body}\nreturn {${exports.join(', ')}};\n})();`)
    return name
  }

  include(entry)
  // A browser turns CRLF into LF before it checks the script against its hash.
  return modules
    .join('\n')
    .replaceAll('\r', '')
    .replace(/<(?=\/script|!--)/gi, '\\x3c')
}
