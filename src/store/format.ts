import { UserError } from '../errors.js'

export const FORMAT_VERSION = 1

/** Refuses what a later release stored, since a guess at its meaning could give a wrong verdict. */
export function checkFormatVersion(stored: { formatVersion?: unknown }, path: string): void {
  if (typeof stored.formatVersion === 'number' && stored.formatVersion > FORMAT_VERSION) {
    throw new UserError(
      `${path} has formatVersion ${stored.formatVersion}, but this vitest-promptbench reads up to ${FORMAT_VERSION}. Upgrade the package.`,
    )
  }
}
