// A fork calls a plugin that is listed before the host plugin first, too early for the host plugin's own function. But it
// imports all its plugins before it calls any, so such a file is taken over while the host plugin is being imported.

import { existsSync } from "node:fs"
import type { Plugin, PluginInput } from "@opencode-ai/plugin"
import { shared } from "../../../runtime/process/shared-state.ts"
import { intercept } from "../../../runtime/process/swap-exports.ts"
import { isRecord } from "../../../runtime/util/plain.ts"
import { readState } from "../../config/host-plugin-state.ts"
import { isHostPlugin, listAllEntries } from "../../config/plugin-list.ts"
import { attempt } from "../../fs/files.ts"
import { readManifest, readMarker } from "../../package/manifest.ts"
import { adaptFilePlugin, canImport } from "./file-plugins/import.ts"
import { hostPlugin, isOnBun, readLayers, worker } from "./self.ts"

/** By path, the projects in which the host has run that plugin through OCP. */
const served = shared("resident.listed-early.1", () => new Map<string, WeakSet<object>>())

export async function takeOverEarlyFiles(): Promise<void> {
  const { host } = hostPlugin
  if (host.pluginApi !== "classic" || host.reference || !isOnBun) return
  const entries = listAllEntries(host, readLayers(process.cwd())).filter(
    ({ layer, hidden }) => layer.scope === "global" && !hidden,
  )
  const own = entries.findIndex(isHostPlugin)
  // Where a newer list hides the host plugin, the standby has imported it, and all that is listed comes earlier.
  for (const { id, isFile } of own < 0 ? entries : entries.slice(0, own)) {
    const hasEntry = attempt(() => readMarker(readManifest(id) ?? {}))
    if (isFile && !hasEntry && !served.has(id) && existsSync(id) && !readState(id)) await takeOver(id)
  }
}

export function wasTakenOverEarly(name: string, { project }: PluginInput): boolean {
  return served.get(name)?.has(project) ?? false
}

async function takeOver(target: string): Promise<void> {
  const projects = new WeakSet<object>()
  served.set(target, projects)
  // A plugin that cannot be read or imported is reported when the host plugin starts.
  const filePlugin = attempt(() => worker().describe(target, target, hostPlugin.settings))
  if (!filePlugin?.hasClassicEntry || !(await canImport(filePlugin))) return
  const { entry, module } = await adaptFilePlugin(filePlugin)
  if (!module?.servers.length) return

  // The plugin may pass its input on to an exported helper. That copy has another client, and the same `project`.
  const isNewProject = (input: unknown): boolean =>
    isRecord(input) && "client" in input && isRecord(input.project) && !projects.has(input.project)
  const arm = (): Promise<unknown> => intercept(filePlugin.file, isNewProject, server)
  const server: Plugin = (input, options) => {
    projects.add(input.project)
    // The host calls the module's exports again for each project that it opens.
    return entry.server(input, options).finally(arm)
  }
  await arm()
}
