import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { UserError } from '../errors.js'

/** The project's `.env`, as values. They go to the evals alone, so the user's other tests never see a key. */
export function readDotenv(root: string): NodeJS.ProcessEnv {
  const path = join(root, '.env')
  if (!existsSync(path)) return {}
  const bytes = readFileSync(path)
  try {
    return parseEnv(new TextDecoder('utf-8', { fatal: true }).decode(bytes)) as NodeJS.ProcessEnv
  } catch {
    throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8.`)
  }
}
