import { readFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { byText } from '../core/collections.js'
import { messageOf, UserError } from '../core/errors.js'
import { checkFormatVersion, FORMAT_VERSIONS } from '../core/format.js'
import type { Label } from '../core/records.js'
import { describeIssue } from '../core/standard-schema.js'
import { writeAtomically } from './atomic-write.js'
import { fileName, type NamedEval } from './baselines.js'

/** From the project's root. */
export function labelsFile({ name, file }: NamedEval): string {
  return posix.join(posix.dirname(file), '__labels__', fileName(name))
}

/** None when the eval has no file of labels. */
export async function readLabels(root: string, plan: NamedEval): Promise<Label[]> {
  const file = labelsFile(plan)
  const damaged = (fault: string): UserError =>
    new UserError(`${file} is not a readable file of labels: ${fault}. Mend it, or restore it from git.`)
  let json: object | null
  try {
    json = JSON.parse((await readFile(join(root, file), 'utf8')).replace(/^\uFEFF/, '')) as object | null
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return []
    throw damaged(messageOf(error))
  }
  checkFormatVersion('labels', json ?? {}, file)
  const { z } = await import('zod')
  const label = z.object({
    case: z.string(),
    criterion: z.string(),
    reply: z.string(),
    score: z.number().min(0).max(1),
    source: z.enum(['person', 'model']),
    reviewer: z.string().optional(),
    note: z.string().optional(),
  })
  const parsed = z.object({ formatVersion: z.literal(FORMAT_VERSIONS.labels), labels: z.array(label) }).safeParse(json)
  if (parsed.success) return parsed.data.labels
  throw damaged(describeIssue(parsed.error.issues[0]!))
}

/** A reviewer has one label for each reply and criterion. */
export function labelKey(label: Label): string {
  return [label.case, label.criterion, label.reply, label.source, label.reviewer ?? ''].join('\0')
}

/** In a stable order. A newer label replaces its reviewer's older one. */
export function mergeLabels(older: readonly Label[], newer: readonly Label[]): Label[] {
  const byKey = new Map([...older, ...newer].map((label) => [labelKey(label), label]))
  return [...byKey].sort(([a], [b]) => byText(a, b)).map(([, label]) => label)
}

/** One line a label, so that diffs are small and two reviewers' branches merge. */
export function writeLabels(root: string, plan: NamedEval, labels: readonly Label[]): void {
  const lines = labels.map(
    ({ case: id, criterion, reply, score, source, reviewer, note }) =>
      `    ${JSON.stringify({ case: id, criterion, reply, score, source, reviewer, note })}`,
  )
  const head = `  "formatVersion": ${FORMAT_VERSIONS.labels},\n  "eval": ${JSON.stringify(plan.name)},`
  try {
    writeAtomically(join(root, labelsFile(plan)), `{\n${head}\n  "labels": [\n${lines.join(',\n')}\n  ]\n}\n`)
  } catch (error) {
    throw new UserError(`Cannot write ${labelsFile(plan)}: ${messageOf(error)}`)
  }
}
