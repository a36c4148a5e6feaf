// A fork calls a plugin that is listed before the host plugin first, too early for the host plugin's own function. But it
// imports all its plugins before it calls any, so such a file is taken over while the host plugin is being imported.

import { existsSync } from "node:fs"
import type { Plugin, PluginInput } from "@opencode-ai/plugin"
import { shared } from "../../../runtime/process/shared-state.ts"
import { swapExports } from "../../../runtime/process/swap-exports.ts"
import { isRecord } from "../../../runtime/util/plain.ts"
import { readState } from "../../config/host-plugin-state.ts"
import { listScannedFiles } from "../../config/plugin-files.ts"
import { isHostPlugin, type Listed, listAllEntries, listPlugins } from "../../config/plugin-list.ts"
import { attempt } from "../../fs/files.ts"
import { readManifest, readMarker } from "../../package/manifest.ts"
import { adaptFilePlugin, canImport } from "./file-plugins/import.ts"
import { describePlugin, hostPlugin, isOnBun, readLayers } from "./self.ts"

/** By path, the projects in which the host has run that plugin through OCP. */
const served = shared("host-plugin.listed-early.1", () => new Map<string, WeakSet<object>>())

export async function takeOverEarlyFiles(): Promise<void> {
  const { host } = hostPlugin
  if (host.pluginApi !== "classic" || host.reference || !isOnBun) return
  for (const target of listEarlyFiles()) {
    const hasEntry = attempt(() => readMarker(readManifest(target) ?? {}))
    if (!hasEntry && !served.has(target) && existsSync(target) && !readState(target)) await takeOver(target)
  }
}

function listEarlyFiles(): string[] {
  const { host } = hostPlugin
  const place = { cwd: process.cwd(), env: process.env }
  const layers = readLayers(place.cwd)
  const entries = listAllEntries(host, layers).filter(({ hidden }) => !hidden)
  const own = entries.findIndex(isHostPlugin)
  const toFiles = (listed: Listed[]): string[] => listed.filter(({ isFile }) => isFile).map(({ id }) => id)
  if (own >= 0) return toFiles(entries.slice(0, own))
  // Without an entry, the standby has imported the host plugin, and any other plugin may come earlier.
  return [...toFiles(listPlugins(host, layers)), ...listScannedFiles(host, place, "plugin")]
}

export function wasTakenOverEarly(name: string, { project }: PluginInput): boolean {
  return served.get(name)?.has(project) ?? false
}

async function takeOver(target: string): Promise<void> {
  const projects = new WeakSet<object>()
  served.set(target, projects)
  // A plugin that cannot be read or imported is reported when the host plugin starts.
  const filePlugin = attempt(() => describePlugin(target))
  if (!filePlugin?.hasClassicEntry || !(await canImport(filePlugin))) return
  const { entry, module } = await adaptFilePlugin(filePlugin)
  if (!module?.servers.length) return

  // The plugin may pass its input on to an exported helper. That copy has another client, and the same `project`.
  const isNewProject = (input: unknown): boolean =>
    isRecord(input) && "client" in input && isRecord(input.project) && !projects.has(input.project)
  const arm = (): Promise<unknown> => swapExports(filePlugin.file, isNewProject, server, hostPlugin.report)
  const server: Plugin = (input, options) => {
    projects.add(input.project)
    // The host calls the module's exports again for each project that it opens.
    return entry.server(input, options).finally(arm)
  }
  await arm()
}
