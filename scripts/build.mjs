// Makes `dist` anew, so that a file that was moved or deleted cannot stay behind in the package.
import { spawnSync } from 'node:child_process'
import { copyFileSync, rmSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'rolldown'

/** sql.js installs 31 MB, of which two files are used. Preact and jsdiff are inside the report's script. */
const COPIES = {
  'sql-wasm.cjs': 'sql.js/dist/sql-wasm.js',
  'sql-wasm.wasm': 'sql.js/dist/sql-wasm.wasm',
  'LICENSE.sql.js.txt': 'sql.js/LICENSE',
  'LICENSE.preact.txt': 'preact/LICENSE',
  'LICENSE.diff.txt': 'diff/LICENSE',
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)))
rmSync('dist', { recursive: true, force: true })

const compiled = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' })
process.exitCode = compiled.status ?? 1
// The page is compiled only to check its types. What runs is the bundle.
rmSync('dist/reporters/html/page', { recursive: true, force: true })

await build({
  input: 'reporters/html/page/main.tsx',
  platform: 'browser',
  // An import of Node's is only a warning to the bundler, but would leave every report blank.
  onLog: (level, log, handle) => handle(level === 'warn' ? 'error' : level, log),
  output: { file: 'dist/assets/report.js', format: 'esm', minify: true },
})
for (const [name, source] of Object.entries(COPIES)) copyFileSync(`node_modules/${source}`, `dist/assets/${name}`)
