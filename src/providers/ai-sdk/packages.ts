import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { messageOf } from '../../core/errors.js'
import type { Provider } from '../../core/messages.js'
import type { AiSdkEmbeddingModel, AiSdkModel, Connection, ModelSpec } from '../../core/model.js'
import { overNodeHttp } from '../proxy.js'
import { aiSdkProvider } from './call.js'
import { aiSdkEmbedder } from './embed.js'

type Create = (options: object) => {
  languageModel(id: string): AiSdkModel
  embeddingModel?(id: string): AiSdkEmbeddingModel
  textEmbeddingModel(id: string): AiSdkEmbeddingModel
}

/** A model of one of the AI SDK's packages, from the user's project. A string says what to install. */
export async function packageProvider(
  name: string,
  factory: string,
  spec: ModelSpec,
  { baseURL, apiKey, headers, proxy, aws, packagesFrom = '.' }: Connection,
): Promise<Provider | string> {
  let path: string
  try {
    path = createRequire(join(packagesFrom, 'package.json')).resolve(name)
  } catch {
    return `${spec.name} needs a package: run \`npm install -D ${name}\`.`
  }
  try {
    const create = ((await import(pathToFileURL(path).href)) as Record<string, Create>)[factory]!
    // Given no key, a package would send the process's own to this address.
    const key = aws?.accessKeyId ? { apiKey: '', secretAccessKey: apiKey } : { apiKey: apiKey ?? 'none' }
    const provider = create({ baseURL, headers, ...aws, ...key, fetch: overNodeHttp(proxy) })
    if (!spec.endpoint.endsWith('-embeddings')) return aiSdkProvider(provider.languageModel(spec.id), spec.settings)
    return aiSdkEmbedder(provider.embeddingModel?.(spec.id) ?? provider.textEmbeddingModel(spec.id), spec.settings)
  } catch (error) {
    return `${spec.name} could not be made with ${name}: ${messageOf(error)}`
  }
}
