// OpenCode 1.x installs its API, and a folder's dependencies, beside plugin files. The other hosts do not, so the
// imports that would fail there are pointed at OCP's facades and libraries, in memory.

import { readFileSync } from "node:fs"
import path from "node:path"
import { opencode, supportedHosts } from "../../../../profiles/index.ts"
import { toPackageName } from "../../../../runtime/config/spec.ts"
import { addLoader } from "../../../../runtime/process/bun-plugins.ts"
import { reportPatch } from "../../../../runtime/process/self-check.ts"
import { shared } from "../../../../runtime/process/shared-state.ts"
import { findInstalledTree } from "../../../cache/layout.ts"
import { readDeclared } from "../../../cache/libraries.ts"
import { attempt } from "../../../fs/files.ts"
import { FACADE_MANIFEST, FACADES } from "../../../package/assets.ts"
import { hostPlugin } from "../self.ts"
import type { FilePlugin } from "../worker.ts"
import { loadScript, type Scripts, SUPPLIED } from "./script-loader.ts"

declare const Bun: { resolveSync(specifier: string, from: string): string }

const loader = shared("host-plugin.script-loader.1", () => ({ scripts: new Map() as Scripts, hasRun: false }))

/** Says whether any import of the plugin has to be supplied. Its scripts are then to be imported with `SUPPLIED`. */
export function supplyImports(filePlugin: FilePlugin): boolean {
  const supplied = new Map<string, string>()
  for (const specifier of filePlugin.imports.filter((each) => !resolves(each, filePlugin.file))) {
    const file = findLibrary(specifier, filePlugin) ?? findFacade(specifier)
    if (file) supplied.set(specifier, file)
  }
  if (!supplied.size) return false

  for (const script of filePlugin.scripts) {
    const findTarget = (specifier: string): string | undefined => {
      const own = specifier.startsWith(".") && attempt(() => Bun.resolveSync(specifier, path.dirname(script)))
      return own && filePlugin.scripts.includes(own) ? own + SUPPLIED : supplied.get(specifier)
    }
    loader.scripts.set(script, { findTarget })
  }
  // A loader for these scripts only. A virtual module would replace other plugins' copies of the package too.
  addLoader(/\?ocp$/, (file) => {
    loader.hasRun = true
    return loadScript(file.path.slice(0, -SUPPLIED.length), loader.scripts)
  })
  return true
}

/** To be called when the import of such a script has failed. */
export function checkLoader(): void {
  if (!loader.hasRun) reportPatch(hostPlugin.report, "Bun.plugin", "plugin files lack what they import")
}

function findLibrary(specifier: string, { root }: FilePlugin): string | undefined {
  const spec = readDeclared(path.dirname(root)).get(toPackageName(specifier))
  if (!spec) return undefined
  const tree = findInstalledTree(hostPlugin.host, spec, "library", process.env)
  if (tree || findFacade(specifier)) return tree && Bun.resolveSync(specifier, tree.root)
  const message = `its dependency ${spec} is not installed. In this project, run: ocp setup`
  throw Object.assign(new Error(message), { fix: "set-up" })
}

function findFacade(specifier: string): string | undefined {
  const api = supportedHosts.find(
    (host) => host.pluginApi === "classic" && host.nativePlugin === toPackageName(specifier),
  )
  // A fork's API is OpenCode's under another name.
  const classic = api ? specifier.replace(api.nativePlugin, opencode.nativePlugin) : specifier
  const wanted = /^zod(\/v4)?$/.test(specifier) ? `${opencode.nativePlugin}/zod` : classic
  const [name, facade] = Object.entries(FACADES).find(([each]) => `${wanted}/`.startsWith(`${each}/`)) ?? []
  if (!name || !facade) return undefined
  const folder = path.join(hostPlugin.assets, "facades", facade.folder)
  const { exports } = JSON.parse(readFileSync(path.join(folder, FACADE_MANIFEST), "utf8"))
  const file: string | undefined = exports[`.${wanted.slice(name.length)}`] ?? exports["./*"]
  return file && path.join(folder, file)
}

function resolves(specifier: string, from: string): boolean {
  // A host that supplies its API as a virtual module has no file for it.
  if (hostPlugin.host.pluginApi === "2.x" && specifier.startsWith(hostPlugin.host.nativePlugin)) return true
  return Boolean(attempt(() => Bun.resolveSync(specifier, path.dirname(from))))
}
