import type { Provider } from '../core/messages.js'
import type { ModelSpec } from '../core/model.js'

/** A way in which the main process reaches a model. */
export interface Transport {
  /** Called at the first cache miss, so a cached run needs no key. A string says why the model cannot be asked. */
  open(spec: ModelSpec): Promise<Provider | string>
  /** An attempt that failed has done its work once, and may have paid for it. */
  isNeverRetried?: boolean
  /** Why no price could make a cost cap hold. */
  whyUncapped?: string
}

const TRANSPORTS: Record<NonNullable<ModelSpec['transport']>, Transport> = {
  openai: overHttp('openaiProvider'),
  embeddings: overHttp('embeddingsProvider'),
  command: {
    open: async ({ launch }) => (await import('./command-process.js')).commandProvider(launch!),
    isNeverRetried: true,
    whyUncapped: 'a command reports no usage',
  },
}

function overHttp(provider: 'openaiProvider' | 'embeddingsProvider'): Transport {
  return {
    async open(spec) {
      const connection = spec.connection!
      if (connection.keyVariable && !connection.apiKey)
        return `${spec.name} needs a key: set ${connection.keyVariable} in the environment or in .env.`
      return (await import('./openai-client.js'))[provider](spec, connection)
    },
  }
}

/** A model that is a function in the worker has none: its provider comes with each call. */
export function transportOf({ transport }: ModelSpec): Transport | undefined {
  return transport && TRANSPORTS[transport]
}
