import type { CliOptions } from 'vitest/node'
import { messageOf, UserError } from '../core/errors.js'
import type { Flag, Invocation } from './command.js'
import { rootOf } from './project.js'

export const SELECTION_FLAGS = {
  testNamePattern: { placeholder: 'pattern', short: 't', help: 'Run only the tests whose names match' },
  shard: { placeholder: 'i/n', help: "Run this share of each eval's cases" },
} satisfies Record<string, Flag>

/** The flags that are Vitest's own. They are checked here, where Vitest would answer with a stack. */
export function vitestOptions(invocation: Invocation): CliOptions {
  const { config, testNamePattern, shard } = invocation.flags as Record<string, string | undefined>
  if (shard !== undefined) {
    const [, index = 0, count = 0] = (/^(\d+)\/(\d+)$/.exec(shard) ?? []).map(Number)
    if (index < 1 || index > count) throw new UserError(`--shard is "${shard}", but takes i/n with i from 1 to n.`)
  }
  try {
    RegExp(testNamePattern ?? '')
  } catch (error) {
    throw new UserError(`-t takes a regular expression. ${messageOf(error)}.`)
  }
  return { root: rootOf(invocation), config, testNamePattern, shard, update: invocation.flags.update === true }
}
