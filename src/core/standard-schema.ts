import { isRecord } from './values.js'

/** One thing that a schema found wrong. */
export interface SchemaIssue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

export type SchemaResult<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | { readonly issues: readonly SchemaIssue[] }

/** A schema of zod, Valibot, ArkType or any other library that follows Standard Schema. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => SchemaResult<Output> | Promise<SchemaResult<Output>>
    readonly types?: { readonly output: Output } | undefined
  }
}

export function isStandard(schema: unknown): schema is StandardSchema {
  return (isRecord(schema) || typeof schema === 'function') && '~standard' in schema
}

/** Such as `items.0.price: expected a number`. */
export function describeIssue({ path = [], message }: SchemaIssue, separator: string = '.'): string {
  const at = path.map((part) => String(typeof part === 'object' ? part.key : part)).join(separator)
  return at ? `${at}: ${message}` : message
}
