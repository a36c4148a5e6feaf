import path from "node:path"
import { getMessage } from "../../../profiles/error.ts"
import type { Layer } from "../../../runtime/config/layers.ts"
import { isPath } from "../../../runtime/config/spec.ts"
import { shared } from "../../../runtime/process/shared-state.ts"
import type { Fields } from "../../../runtime/util/plain.ts"
import { isUnfinished } from "../../cache/host-locks.ts"
import { getPackageName, type Wanted } from "../../cache/layout.ts"
import { type Adaptable, findAdaptableTrees, findWantedTrees, listWanted } from "../../cache/trees.ts"
import { readState } from "../../config/host-plugin-state.ts"
import { attempt } from "../../fs/files.ts"
import { isCurrent, readManifest } from "../../package/manifest.ts"
import { guarded, hostPlugin, readLayers, worker } from "./self.ts"

/** What this process has seen. A service evaluates the host plugin once for each project. */
export const seen = shared("host-plugin.seen.1", () => ({
  /** By project folder: its config in memory, to which plugins may add providers. */
  projects: new Map<string, Fields>(),
  /** The packages that were adapted while the host was already loading plugins. */
  adaptedLate: new Set<string>(),
}))

/** Adapts each tree that the host installs from now on, between the install's end and the import. */
export function watchInstalls(): void {
  const { host } = hostPlugin
  if (host.pluginApi === "none") return
  // A service evaluates the host plugin again for each project and after an upgrade. The last to start is the one that acts.
  const watcher = shared("host-plugin.watcher.1", () => {
    const state = { installed: false, afterInstall() {}, atExit() {} }
    process.on("time", (level: string, name: string) => {
      if (level !== "end" || name !== "reify") return
      state.installed = true
      state.afterInstall()
    })
    process.on("exit", () => state.installed && state.atExit())
    return state
  })
  watcher.afterInstall = () => guarded(adaptInstalled)
  // `<host> plugin <spec>` may write a list to a file that hides the one with the host plugin in it.
  watcher.atExit = () => host.config.lastListWins && guarded(() => worker().stayListed(host))
  // OpenCode 2.x imports its plugins one by one, so there is still time for those that are installed already.
  if (host.pluginApi !== "2.x") return
  for (const folder of adaptInstalled()) seen.adaptedLate.add(folder)
}

/** Adapts the trees that these configs list. Returns the packages that needed it. */
export function adaptListed(layers: Layer[]): string[] {
  const { host } = hostPlugin
  return adaptTrees(findWantedTrees(host, listWanted(host, layers), process.env))
}

function adaptTrees(trees: Adaptable[]): string[] {
  // A host that was started before an upgrade must not take the trees back to its own build.
  const builds = [path.basename(hostPlugin.assets), readState(path.dirname(hostPlugin.assets))?.build]
  return trees.flatMap((tree) => {
    const settings = { ...hostPlugin.settings, provider: tree.provider }
    try {
      const manifest = attempt(() => readManifest(tree.package)) ?? {}
      if (builds.some((build) => build && isCurrent(tree.package, manifest, build, settings))) return []
      if (isUnfinished(hostPlugin.host, tree, process.env)) return []
      worker().adapt(tree, hostPlugin.assets, settings)
      return tree.package
    } catch (error) {
      const name = getPackageName(tree)
      hostPlugin.report.note(`not-adapted:${name}`, `${name} could not be adapted: ${getMessage(error)}`)
      return []
    }
  })
}

function adaptInstalled(): string[] {
  const projects = new Map([[process.cwd(), {}], ...seen.projects])
  const listed = [...projects].flatMap(([folder, live]) => listWanted(hostPlugin.host, readLayers(folder), [live]))
  // `<host> plugin <spec>` installs first and lists afterwards.
  const command = process.argv.findIndex((word) => word === "plugin" || word === "plug")
  const typed =
    command < 0 ? [] : process.argv.slice(command + 1).filter((word) => /^[@\w]/.test(word) && !isPath(word))
  const wanted = [...listed, ...typed.map((spec): Wanted => ({ spec, role: "plugin" }))]
  return adaptTrees(findAdaptableTrees(hostPlugin.host, wanted, process.env))
}
