import type { EvalConfig, PromptName, Prompts } from './config.js'
import type { Gate, Trial } from './declarations.js'

/** What the callback of `describePrompt` is given, typed by the eval's cases and prompts. */
export interface EvalHelpers<Row = unknown, Name extends string = string> {
  trial: Trial<Row>
  gate: Gate<Name>
}

export type Declare = <P extends Prompts, Row = unknown>(
  name: string,
  config: EvalConfig<P, Row>,
  body?: (helpers: EvalHelpers<Row, PromptName<P>>) => void,
) => void

export interface DescribePrompt extends Declare {
  skip: Declare
  only: Declare
  skipIf(condition: unknown): Declare
}
