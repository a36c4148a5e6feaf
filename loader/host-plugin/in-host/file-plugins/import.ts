import { createRequire } from "node:module"
import { pathToFileURL } from "node:url"
import type { Adapted } from "../../../../runtime/load/adapt-plugin.ts"
import { refuseClassicHalf } from "../../../../runtime/load/halves.ts"
import type { Importer, Load } from "../../../../runtime/load/module-per-project.ts"
import { createPluginContext } from "../../../../runtime/plugin/context.ts"
import type { Namespace } from "../../../../runtime/plugin/read-module.ts"
import { swallow } from "../../../../runtime/report/trace.ts"
import { isRecord } from "../../../../runtime/util/plain.ts"
import { isOnBun } from "../self.ts"
import type { FilePlugin } from "../worker.ts"
import { SUPPLIED } from "./script-loader.ts"
import { checkLoader, supplyImports } from "./supply-imports.ts"

export async function adaptFilePlugin(
  filePlugin: FilePlugin,
  load: Load = (importer) => importPlugin(filePlugin, importer),
): Promise<Adapted> {
  const { adaptPlugin } = await import("../../../../runtime/entry/plugin.ts")
  return adaptPlugin(createPluginContext(filePlugin.origin, filePlugin.root), load)
}

/** Imports a script from where it lies. */
export function importFilePlugin(
  filePlugin: FilePlugin,
  importer: Importer = (file) => import(file),
): Promise<Namespace> {
  const { file, scripts } = filePlugin
  if (!isOnBun || !supplyImports(filePlugin)) return importer(pathToFileURL(file).href, scripts)
  return importer(file + SUPPLIED, scripts).catch((error: unknown) => {
    checkLoader()
    throw error
  })
}

/** A file that is commented out, or holds only types or constants, is a plugin with no hooks and no failure. */
async function importPlugin(filePlugin: FilePlugin, importer?: Importer): Promise<Namespace> {
  const exports = await importFilePlugin(filePlugin, importer)
  const isCode = (value: unknown): boolean => typeof value === "function"
  const hasCode = Object.values(exports).some((value) =>
    isRecord(value) ? Object.values(value).some(isCode) : isCode(value),
  )
  return hasCode || !filePlugin.isFile ? exports : { nothing: async () => ({}) }
}

/** Has the next import read the plugin's scripts again. In Bun, `require.cache` holds ES modules too. */
export function forgetFilePlugin({ scripts }: FilePlugin): void {
  const { cache } = createRequire(import.meta.url)
  for (const file of scripts) for (const key of [file, file + SUPPLIED]) delete cache[key]
}

/** Lets `ocp doctor` tell a plugin that the host runs itself from one that was never started. */
export function leaveToHost({ origin, root }: FilePlugin, optionsOn2x?: unknown): undefined {
  const plugin = createPluginContext(origin, root)
  plugin.report.note("left-to-host", "the host runs it as it is")
  refuseClassicHalf(
    plugin,
    optionsOn2x,
    "the host starts a listed folder itself. Install it with `ocp install` to choose",
  )
}

/** Whether a classic host has imported a plugin. */
export async function isImported(filePlugin: FilePlugin): Promise<boolean> {
  // Node does not list the ES modules that it has loaded, so there the host's own rule has to tell.
  const wasTried = isOnBun
    ? createRequire(import.meta.url).cache[filePlugin.file] !== undefined
    : filePlugin.hasClassicEntry
  return wasTried && canImport(filePlugin)
}

/** Imports a plugin as the host does. A second import runs nothing, and repeats a failure. */
export async function canImport({ file }: FilePlugin): Promise<boolean> {
  return Boolean(await import(pathToFileURL(file).href).catch(swallow("importing a plugin as the host does")))
}
