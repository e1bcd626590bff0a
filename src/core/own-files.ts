import { fileURLToPath } from 'node:url'

/** A file of this package. It is found from the root, since bundling moves the module that asks. */
export function ownUrl(path: string): URL {
  return new URL(path, import.meta.resolve('vitest-promptbench/package.json'))
}

export function ownPath(path: string): string {
  return fileURLToPath(ownUrl(path))
}
