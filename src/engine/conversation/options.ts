import type { AnyModel } from '../../core/model.js'
import type { PromptSource } from '../../inputs/sources.js'
import type { TestCase } from '../load/config.js'

/** The user's turns come from the case. */
export interface ScriptedUser<Row = unknown> {
  /** The case's field that lists what the user says, or a function that gives that list. */
  turns: string | ((testCase: TestCase<Row>) => readonly string[])
}

/** A model plays the user. */
export interface SimulatedUser {
  model: AnyModel
  /** A template of who the user is and what they want. It sees the case's input. */
  prompt: PromptSource
  /** The most replies in one conversation. Defaults to 5. */
  maxTurns?: number
}

/** Who answers the model, so that a trial has several turns. */
export type ConversationOptions<Row = unknown> = ScriptedUser<Row> | SimulatedUser
