import { fileURLToPath } from 'node:url'

/** A file that `scripts/build.mjs` makes. It is found from the package's root, which the source and `dist` share. */
export function assetPath(name: 'report.js' | 'sql-wasm.cjs'): string {
  return fileURLToPath(new URL(`dist/assets/${name}`, import.meta.resolve('vitest-promptbench/package.json')))
}
