import type { Plugin } from "@opencode-ai/plugin"
import type { Adapted } from "../../../../runtime/load/adapt-plugin.ts"
import type { Namespace } from "../../../../runtime/plugin/read-module.ts"
import { isRecord } from "../../../../runtime/util/plain.ts"
import { getStem } from "../../../config/plugin-files.ts"
import type { FilePlugin } from "../worker.ts"
import { adaptFilePlugin, importFilePlugin } from "./import.ts"

/** A file of a `tools` folder as a plugin: `f.ts` gives the tool `f` by its default export, and `f_x` by `x`. */
export function adaptToolFile(filePlugin: FilePlugin): Promise<Adapted> {
  const stem = getStem(filePlugin.origin.name)
  return adaptFilePlugin(filePlugin, async (importer): Promise<Namespace> => {
    const exports = Object.entries(await importFilePlugin(filePlugin, importer))
    const tools = exports.filter(([, value]) => isRecord(value) && value.execute)
    const named = tools.map(([name, value]) => [name === "default" ? stem : `${stem}_${name}`, value])
    const plugin: Plugin = async () => ({ tool: Object.fromEntries(named) })
    return { plugin }
  })
}
