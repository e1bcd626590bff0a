/** The type of a case's fields when no schema describes them: usable as they are, like parsed JSON. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Untyped = any
