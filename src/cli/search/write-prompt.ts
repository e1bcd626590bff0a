import { readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type { SearchSummary } from '../../analysis/held-out/summary.js'
import { messageOf } from '../../core/errors.js'
import type { PlannedSearch } from '../../core/search-plan.js'

/** Puts a proven variant in the prompt's own file, with that file's line ends and byte-order mark. */
export function writePrompt(
  root: string,
  { home, text }: PlannedSearch,
  { outcome, variant }: SearchSummary,
): { file?: string; message: string } {
  if (outcome !== 'proven' || variant === null)
    return { message: 'Nothing was written, since the result is not proven.' }
  const refusal = (why: string): { message: string } => ({
    message: `Nothing was written, since ${why}. Copy the variant by hand.`,
  })
  if ('whyNone' in home) return refusal(home.whyNone)
  const { file } = home
  const path = resolve(root, file)
  try {
    const now = readFileSync(path, 'utf8')
    const mark = now.startsWith('\uFEFF') ? '\uFEFF' : ''
    if (now.slice(mark.length).replace(/\r\n?/g, '\n') !== text) return refusal(`${file} was edited during the search`)
    // In place, which keeps its permissions and any link to it.
    writeFileSync(path, mark + (now.includes('\r\n') ? variant.replaceAll('\n', '\r\n') : variant))
    return { file, message: `Wrote ${file}.` }
  } catch (error) {
    return refusal(`${file} cannot be changed (${messageOf(error)})`)
  }
}
