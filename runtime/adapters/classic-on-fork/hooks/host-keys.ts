import { aroundArguments, type CallHooks } from "../../../guards/call-hooks.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/**
 * Gives the arguments the host's keys beside OpenCode's, so a guard that reads `file_path` on MiMo goes on working.
 * `Object.keys` and JSON show only OpenCode's. They are plain values, because some guards refuse a call with a getter.
 */
export function withHostKeys(hooks: CallHooks, { plugin, names }: AdapterContext): CallHooks {
  const toolArguments = new Map(Object.entries(plugin.host.toolArguments ?? {}))
  return aroundArguments(hooks, ({ tool }, args) => {
    const keys = names.isBuiltin(String(tool)) ? toolArguments.get(String(tool)) : undefined
    const pairs = Object.entries(keys ?? {}).map(([key, hostKey]) => ({ key, hostKey, given: args[key] }))
    for (const { hostKey, given } of pairs) {
      if (given !== undefined)
        Object.defineProperty(args, hostKey, { value: given, writable: true, configurable: true })
    }
    return (edited: Fields) => {
      for (const { key, hostKey, given } of pairs) {
        const isAssigned = edited !== args && hostKey in edited
        const value = (isAssigned ? edited : args)[hostKey]
        if (value !== given || (isAssigned && !(key in edited))) edited[key] = value
        if (edited[key] === undefined) delete edited[key]
        delete args[hostKey]
        delete edited[hostKey]
      }
    }
  })
}
