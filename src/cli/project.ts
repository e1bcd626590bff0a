import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { UserError } from '../core/errors.js'
import { JOURNAL, runIds, runsDir } from '../store/folders.js'
import type { Invocation } from './command.js'

export function rootOf({ flags }: Invocation): string {
  return resolve(String(flags.root ?? '.'))
}

/** A run's folder, from its id, the start or end of one, or a path. The latest by default. */
export function findRun(root: string, wanted = 'latest'): string {
  const dir = runsDir(root)
  if (existsSync(join(wanted, JOURNAL))) return resolve(wanted)
  const ids = runIds(dir)
  if (ids.length === 0) throw new UserError(`There is no run in ${dir}. Make one with \`promptbench run\`.`)
  const [id, other] =
    wanted === 'latest' ? ids.slice(-1) : ids.filter((one) => one.startsWith(wanted) || one.endsWith(wanted))
  if (id === undefined) throw new UserError(`There is no run "${wanted}" in ${dir}. \`promptbench runs\` lists them.`)
  if (other !== undefined)
    throw new UserError(`"${wanted}" fits several runs, such as ${id} and ${other}. Give more of the id.`)
  return join(dir, id)
}
