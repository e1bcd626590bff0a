export { command } from '../providers/command.js'
export { provider, type ProviderReply, type ProviderRequest } from '../providers/custom.js'
