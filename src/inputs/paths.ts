import { isAbsolute, relative, sep } from 'node:path'

export function isInside(path: string, root: string): boolean {
  const from = relative(root, path)
  return from.split(sep)[0] !== '..' && !isAbsolute(from)
}
