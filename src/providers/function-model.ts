import type { LocalProvider, Model, ModelSpec } from '../core/model.js'

interface FunctionSpec extends Pick<ModelSpec, 'id' | 'endpoint' | 'kind' | 'price' | 'limits'> {
  cacheKey: string | undefined
}

/** A function as a model. Nothing shows when its behaviour changes, so it is cached only under a `cacheKey`. */
export function functionModel({ cacheKey, ...spec }: FunctionSpec, provider: LocalProvider): Model {
  return {
    name: spec.id,
    load: () => ({
      spec: { ...spec, name: spec.id, settings: { cacheKey }, cacheable: cacheKey !== undefined },
      provider,
    }),
  }
}
