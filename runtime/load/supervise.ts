import type { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin"
import { getMessage } from "../../profiles/error.ts"
import { CLASSIC_HOOKS } from "../../profiles/opencode.ts"
import { fillVariables, hasDeferredVariables } from "../config/deferred-variables.ts"
import type { PluginContext } from "../plugin/context.ts"
import { bindHooks } from "../plugin/merge-hooks.ts"
import { exportNames } from "../plugin/read-module.ts"
import { isRecord } from "../util/plain.ts"
import { withAdoptedProviders } from "./adopt-providers.ts"
import { withForkNames } from "./fork-names.ts"
import { traceHooks } from "./trace-hooks.ts"

const PLUGIN_NAME = /^[A-Z]|^default$|[pP]lugin|[gG]uard|[hH]ook/

/** Records what each of a module's plugin functions returns. One that throws costs only its own hooks. */
export function supervise(servers: Plugin[], plugin: PluginContext): Plugin[] {
  const { report, host } = plugin
  let firstToThrow = servers.length
  return servers.map((server, index) => async (input, options) => {
    // Hosts call every exported function, up to one that throws. Past that, only what is named like a plugin is run.
    const names = exportNames.get(server) ?? []
    const isHelper = servers.length > 1 && !names.some((name) => PLUGIN_NAME.test(name))
    if (isHelper && index > firstToThrow) return {}
    try {
      // Without variables there is no await before the call: on 2.x a plugin's mark on `globalThis` is hidden only till then.
      const filled = hasDeferredVariables(options) ? await fillVariables(options, input.directory) : options
      const returned = await (plugin.withTies?.(server) ?? server)(input, filled)
      const hooks = withForkNames(traceHooks(readHooks(returned, input), plugin), plugin)
      if (plugin.differences) report.differences()
      report.loaded([...CLASSIC_HOOKS, ...host.hooks.extensions].filter((name) => hooks[name as keyof Hooks]))
      return plugin.providerShim ? withAdoptedProviders(hooks, plugin) : hooks
    } catch (error) {
      firstToThrow = Math.min(firstToThrow, index)
      const message = `its export ${names[0]} threw at start, so any hooks of that export are off: ${getMessage(error)}`
      if (servers.length === 1) report.failed(error)
      else report[isHelper ? "note" : "problem"](`export-failed:${names[0]}`, message, error)
      return {}
    }
  })
}

/** A helper that is called as a plugin may return anything, and a real plugin may return an instance of a class. */
function readHooks(returned: unknown, input: PluginInput): Hooks {
  if (!isRecord(returned) || Object.is(returned, input)) return {}
  const inherits = CLASSIC_HOOKS.some((name) => returned[name] && !Object.hasOwn(returned, name))
  return inherits ? bindHooks(returned) : returned
}
