/** Never ends, and starts a child that never does. Both note their ids. */
export const HANG = `
import { spawn } from 'node:child_process'
import { appendFileSync } from 'node:fs'
const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'])
appendFileSync(new URL('pids', import.meta.url), process.pid + ' ' + child.pid + ' ')
`

export const pidsOf = (project) => project.read('evals/pids').trim().split(' ').map(Number)

export function isRunning(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
