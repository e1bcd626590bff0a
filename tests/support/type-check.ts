import { join } from 'node:path'
import { repository } from './project.js'

/** Compiles a temporary project as a user's strict tsconfig would. */
export function typeCheck(project) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
  }
  project.write('tsconfig.json', JSON.stringify({ compilerOptions }))
  return project.start([join(repository, 'node_modules/typescript/bin/tsc')]).done
}
