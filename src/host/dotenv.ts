import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { UserError } from '../core/errors.js'

/** The project's `.env`, as values. They go to the evals alone, so the user's other tests never see a key. */
export function readDotenv(root: string): NodeJS.ProcessEnv {
  const path = join(root, '.env')
  if (!existsSync(path)) return {}
  // Node's own parser silently drops the variable after a line of spaces or an indented comment, be it the cost cap.
  const { parse } = createRequire(import.meta.url)('dotenv') as typeof import('dotenv')
  const bytes = readFileSync(path)
  try {
    return parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes))
  } catch {
    throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8.`)
  }
}
