import { isSupported } from 'tinyrainbow'

/** How to draw for this process's standard output. A log has no width, and is read in a wide window. */
export function terminalStyle(): { width: number; color: boolean } {
  return { width: process.stdout.columns || Number(process.env.COLUMNS) || 120, color: isSupported() }
}
