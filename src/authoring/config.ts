import type { Parity } from '../inputs/parity.js'
import type { DatasetSource, FolderSource, PromptSource } from '../inputs/sources.js'
import type { Model } from '../providers/model.js'
import type { Untyped } from '../untyped.js'

export type Prompts = Record<string, PromptSource> | FolderSource

/** A folder's names are known only when it is read. */
export type PromptName<P> = P extends FolderSource ? string : keyof P & string

/** An experiment: prompts × models × cases × trials. Paths are relative to the eval file. */
export interface EvalConfig<P extends Prompts = Prompts, Row = unknown> {
  /** Names for Liquid templates, files or lists of messages; or a `folder` of `.md` files. */
  prompts: P
  /** Models, or their names in `evals/models.yaml`, or OpenAI ids. Defaults to those that the registry enables. */
  models?: readonly (string | Model)[]
  /** Rows of `{ id, input, expected?, category?, tags? }`, or a `dataset` of them. */
  cases: readonly Row[] | DatasetSource<Row>
  /** A JSON or YAML file of criteria, which join the `trial` blocks. So do the cases' `expected_properties`. */
  rubric?: string
  /** Replies sampled for each case. Defaults to 5, or to as many as `replay` holds. */
  trials?: number
  seed?: number
  /** The share of a cell's trials that may err without failing the run. Defaults to 0. */
  maxErrorRate?: number
  /** Requires all prompts to use the same case variables, and to include the named partials. */
  parity?: boolean | Parity
  /** Whether single cases that collapse against the baseline `block` the run, as by default, or only `warn`. */
  onCollapse?: 'block' | 'warn'
}

export const CONFIG_KEYS = [
  'prompts',
  'models',
  'cases',
  'rubric',
  'trials',
  'seed',
  'maxErrorRate',
  'parity',
  'onCollapse',
] satisfies (keyof EvalConfig)[]

type Reserved = 'id' | 'caseId' | 'expected' | 'category' | 'tags' | 'history'

/** In a flat row, the columns that are not reserved are the input. */
export type InputOf<Row> = unknown extends Row
  ? Untyped
  : Row extends { input: infer Input }
    ? Input
    : Omit<Row, Reserved>

export type ExpectedOf<Row> = unknown extends Row
  ? Untyped
  : 'expected' extends keyof Row
    ? Row['expected' & keyof Row]
    : undefined

/** A case, with any other fields that its row has. */
export type TestCase<Row = unknown> = {
  id: string
  input: InputOf<Row>
  expected: ExpectedOf<Row>
  category?: string
  tags: string[]
} & (unknown extends Row ? Record<string, Untyped> : Omit<Row, 'id' | 'input' | 'expected' | 'tags'>)
