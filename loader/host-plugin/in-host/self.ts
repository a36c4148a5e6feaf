import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"
import { getMessage } from "../../../profiles/error.ts"
import type { HostProfile } from "../../../profiles/types.ts"
import { configLayers, type Layer } from "../../../runtime/config/layers.ts"
import { createPluginContext } from "../../../runtime/plugin/context.ts"
import type { Reporter } from "../../../runtime/report/reporter.ts"
import { swallow } from "../../../runtime/report/trace.ts"
import { HOST_PLUGIN_NAME, readState } from "../../config/host-plugin-state.ts"
import type { Settings } from "../../package/manifest.ts"
import type { FilePlugin } from "./worker.ts"

/** The copy of the assets that this code is part of. Its name is the build. */
const assets = path.dirname(import.meta.dirname)
const providerShim = readState(path.dirname(assets))?.providerShim ?? true
const plugin = createPluginContext({ name: HOST_PLUGIN_NAME, dialect: "classic", providerShim }, assets)

// Getters, because the host may become known only when it calls `setup`.
export const hostPlugin = {
  plugin,
  assets,
  get host(): HostProfile {
    return plugin.host
  },
  get report(): Reporter {
    return plugin.report
  },
  get settings(): Settings {
    return { hint: plugin.host.id, providerShim }
  },
}

/** The desktop app of OpenCode 1.x runs plugins on Node. */
export const isOnBun: boolean = "bun" in process.versions

let loaded: typeof import("./worker.ts") | undefined

/**
 * The code that changes trees. Most starts never need it, and an install event cannot wait for an `import()`. It is
 * evaluated by hand because MiMo's own module hook is asynchronous, which makes `require` of any file fail there.
 */
export function worker(): typeof import("./worker.ts") {
  if (loaded) return loaded
  const module = { exports: {} as never }
  const source = readFileSync(path.join(import.meta.dirname, "worker.cjs"), "utf8")
  const run = new Function("module", "require", "__filename", source)
  run(module, createRequire(import.meta.url), import.meta.filename)
  loaded = module.exports
  return loaded
}

/** Reads a plugin file, or a folder that holds one, without running it. */
export function describePlugin(target: string, name = target): FilePlugin {
  return worker().describe(target, name, hostPlugin.settings)
}

/** A config that does not parse is the host's to complain of. */
export function readLayers(cwd: string): Layer[] {
  return configLayers(hostPlugin.host, { cwd, env: process.env }, swallow("reading a config"))
}

/** A fault in the host plugin is told to the user, and never stops the host. */
export function guarded<T>(action: () => T): T | undefined {
  const tell = (error: unknown): undefined =>
    void plugin.report.problem("resident-fault", `${getMessage(error)}. Run: ocp setup`, error)
  try {
    const result = action()
    return result instanceof Promise ? (result.catch(tell) as T) : result
  } catch (error) {
    return tell(error)
  }
}
