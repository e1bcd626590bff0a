import { createRequire } from 'node:module'
import type * as library from 'liquidjs'

// `import` would first scan this CommonJS bundle for its exports, which takes five times as long as loading it.
const liquidjs = createRequire(import.meta.url)('liquidjs') as typeof library

export const {
  Context,
  defaultOperators,
  Hash,
  IfTag,
  Liquid,
  LiquidError,
  Parser,
  Tag,
  Tokenizer,
  toValue,
  toValueSync,
  TypeGuards,
  UndefinedVariableError,
  UnlessTag,
  Value,
}: typeof library = liquidjs
export type Context = library.Context
export type Hash = library.Hash
export type Liquid = library.Liquid
export type LiquidError = library.LiquidError
export type { TagToken, Template, TopLevelToken } from 'liquidjs'
