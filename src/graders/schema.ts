import { UserError } from '../core/errors.js'
import { describeIssue, isStandard, type SchemaResult, type StandardSchema } from '../core/standard-schema.js'
import { isRecord } from '../core/values.js'
import type { Grade } from './grade.js'
import { jsonSchemaCheck } from './json-schema.js'
import { findJson } from './json.js'
import { misuse } from './misuse.js'
import { listed, replyOf, type Subject } from './subject.js'

/** A zod schema, any other Standard Schema, or a JSON Schema. */
export type Schema = StandardSchema | object

export function toMatchSchema(subject: Subject, schema: Schema): Grade {
  const { text } = replyOf(subject)
  const validator = validatorOf(schema)
  const json = findJson(text)
  if (!json) return { score: 0, reason: 'the reply holds no JSON' }

  const result = validator['~standard'].validate(json.value)
  if (result instanceof Promise) {
    // The error below is the one to report; a rejection of this would fail the whole run.
    result.catch(() => {})
    throw new UserError('toMatchSchema cannot run a schema whose checks are asynchronous or throw. Use defineGrader.')
  }
  if (!result.issues) return { score: 1, reason: 'the JSON matches the schema' }
  const faults = result.issues.map((issue) => describeIssue(issue))
  return { score: 0, reason: `the JSON does not match the schema: ${listed(faults)}` }
}

function validatorOf(schema: unknown): StandardSchema {
  if (isStandard(schema)) return schema
  if (!isRecord(schema) || Object.keys(schema).length === 0) {
    throw misuse('toMatchSchema', 'a zod schema or a JSON Schema', schema)
  }
  const check = jsonSchemaCheck(schema)
  if (check.unchecked.length > 0) {
    throw new UserError(`toMatchSchema cannot check this JSON Schema: ${listed(check.unchecked)}. Mend it, or use zod.`)
  }
  function validate(value: unknown): SchemaResult<unknown> {
    const issues = check.issuesOf(value)
    return issues.length > 0 ? { issues } : { value }
  }
  return { '~standard': { validate } }
}
