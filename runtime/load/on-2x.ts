import { once } from "es-toolkit/function"
import type { Context } from "../opencode2/context.ts"
import { unloadPredecessors } from "../opencode2/workarounds/keep-alive.ts"
import { showNotices } from "../opencode2/workarounds/notices.ts"
import type { PluginContext } from "../plugin/context.ts"
import { type PluginModule, readModule } from "../plugin/read-module.ts"
import { boundToHost, getProject } from "../process/project-cwd.ts"
import { setTies } from "../process/ties/callers.ts"
import { swallow } from "../report/trace.ts"
import { chooseHalf, readWantedApi } from "./halves.ts"
import { createInstances, type Load } from "./module-per-project.ts"
import { supervise } from "./supervise.ts"
import { traceContext } from "./trace-hooks.ts"

/** Stands for a plugin whose top level needs a project, so that nothing is known of it before `setup`. */
const NOT_YET_IMPORTED: PluginModule = { servers: [async () => ({})] }

/** A package that has a 2.x plugin of its own keeps it, in whichever file it lies. */
export async function importOn2x(plugin: PluginContext, load: Load, loadOn2x?: Load): Promise<PluginModule> {
  const loadNative = loadOn2x ?? (plugin.dialect === "2.x" ? load : undefined)
  const own = await loadNative?.().then(readModule, swallow(`importing the 2.x plugin of ${plugin.name}`))
  const getInstances = once(() => createInstances(plugin, load))
  const instanceFor = (directory: string): Promise<PluginModule> =>
    getInstances().for(getProject(directory)).then(readModule)
  // A classic half in a file of its own is imported only when it is asked for.
  if (own?.definition) return own.servers.length || loadOn2x ? { ...own, classicFor: instanceFor } : own
  const first = await getInstances().first
  const module = first ? readModule(first) : NOT_YET_IMPORTED
  if (!module.definition || plugin.dialect === "promise-v2") return { ...module, instanceFor }
  return { ...readModule(await getInstances().for()), ...(module.servers.length && { classicFor: instanceFor }) }
}

/** The half of a module that runs in this project. */
async function pickHalf(module: PluginModule, plugin: PluginContext, context: Context): Promise<PluginModule> {
  const { location, options } = context
  if (module.classicFor) {
    const classic = readWantedApi(options) === "classic" ? await module.classicFor(location.directory) : undefined
    const hasClassic = classic ? classic.servers.length > 0 : module.servers.length > 0 || plugin.dialect === "classic"
    const api = chooseHalf(plugin, options, { classic: hasClassic, "2.x": true })
    return classic && api === "classic" ? { servers: classic.servers } : module
  }
  const instance = (await module.instanceFor?.(location.directory)) ?? module
  if (plugin.dialect === "promise-v2") return instance
  const api = chooseHalf(plugin, options, { classic: instance.servers.length > 0, "2.x": !!instance.definition })
  return api === "classic" ? { servers: instance.servers } : instance
}

/** It never throws: the host would drop the plugin without a word, and the warning with it. */
export async function setUp(module: PluginModule | undefined, plugin: PluginContext, own: Context): Promise<unknown> {
  const context = { ...boundToHost(own), options: own.options }
  showNotices(context, plugin)
  if (!module) return undefined
  try {
    await unloadPredecessors(context, plugin.name)
    const { servers, definition } = await pickHalf(module, plugin, context)
    // A 2.x half knows where it is.
    if (plugin.ties) setTies(plugin, definition ? [] : plugin.ties)
    if (!definition) {
      if (!servers.length) throw new Error("it exports no plugin function")
      const { setupClassic } = await import("../adapters/classic-on-2x/index.ts")
      return await setupClassic(supervise(servers, plugin), plugin, context)
    }
    const cleanup =
      plugin.dialect === "promise-v2"
        ? await (await import("../adapters/promise-v2-domains/index.ts")).setupOn2x(definition, plugin, context)
        : await definition.setup?.(traceContext(own, plugin) as never)
    plugin.report.loaded([])
    return cleanup
  } catch (error) {
    plugin.report.failed(error)
    return undefined
  }
}
