import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { guestOf } from "../../runtime/guest.ts"
import type { Namespace } from "../../runtime/module.ts"
import type { Adapted } from "../../runtime/plugin.ts"
import { shared } from "../../runtime/shared.ts"
import { installedTree } from "../cache.ts"
import { attempt } from "../files.ts"
import { FACADE_MANIFEST, FACADES } from "../kit.ts"
import { declaredIn } from "../libraries.ts"
import { packageOf } from "../spec.ts"
import { resident } from "./self.ts"
import type { Loose } from "./worker.ts"

type OnLoad = (which: { filter: RegExp }, load: (file: { path: string }) => object) => void

declare const Bun: {
  resolveSync(specifier: string, from: string): string
  plugin: { (plugin: { name: string; setup(build: { onLoad: OnLoad }): void }): void; clearAll(): void }
}

/** The host may have tried a file already, and Bun remembers a failed import under its path. */
const AGAIN = "?ocp"
const IMPORT = /(\b(?:from|import|require)\s*\(?\s*)(["'])([^"'\n]+)\2/g

export async function adaptLoose(loose: Loose, load = (): Promise<Namespace> => importLoose(loose)): Promise<Adapted> {
  const { adaptPlugin } = await import("../../runtime/entry-plugin.ts")
  return adaptPlugin(guestOf(loose.origin, loose.root), load)
}

/** Imports a plugin from where it lies. OpenCode installs its API beside such files; elsewhere the facades stand in. */
export function importLoose(loose: Loose): Promise<Namespace> {
  const supplied = new Map(
    loose.imports.flatMap((specifier) => {
      const file = !resolves(specifier, loose.file) && (libraryFor(specifier, loose) ?? facadeFor(specifier))
      return file ? [[specifier, file] as const] : []
    }),
  )
  if (!supplied.size) return import(pathToFileURL(loose.file).href)
  redirect(loose.scripts, supplied)
  return import(loose.file + AGAIN)
}

/** Rewrites the specifiers in memory, for these scripts only. A virtual module would replace other plugins' copies too. */
function redirect(scripts: string[], supplied: Map<string, string>): void {
  const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
  const filter = new RegExp(`^(${scripts.map((file) => literal(file + AGAIN)).join("|")})$`)

  function load({ path: withQuery }: { path: string }): object {
    const file = withQuery.slice(0, -AGAIN.length)
    const contents = readFileSync(file, "utf8").replace(IMPORT, (whole, lead: string, _quote, specifier: string) => {
      const own = specifier.startsWith(".") && attempt(() => Bun.resolveSync(specifier, path.dirname(file)))
      const target = own && scripts.includes(own) ? own + AGAIN : supplied.get(specifier)
      return target ? lead + JSON.stringify(target) : whole
    })
    return { contents, loader: /\.[cm]?([jt]sx?)$/.exec(file)?.[1] }
  }
  // The resolver that makes such a host strict also claims every file that it has seen, ahead of any later hook.
  if (resident.host.quirks.strictTypeScriptImports) shared("resident.unhooked", () => Bun.plugin.clearAll() ?? true)
  Bun.plugin({ name: "ocp-imports", setup: (build) => build.onLoad({ filter }, load) })
}

function libraryFor(specifier: string, { root }: Loose): string | undefined {
  const spec = declaredIn(path.dirname(root)).get(packageOf(specifier))
  if (!spec) return undefined
  const tree = installedTree(resident.host, spec, "library", process.env)
  if (!tree && !facadeFor(specifier))
    throw new Error(`its dependency ${spec} is not installed. In this project, run: ocp setup`)
  return tree && Bun.resolveSync(specifier, tree.root)
}

function facadeFor(specifier: string): string | undefined {
  const wanted = /^zod(\/v4)?$/.test(specifier) ? "@opencode-ai/plugin/zod" : specifier
  const [name, facade] = Object.entries(FACADES).find(([each]) => `${wanted}/`.startsWith(`${each}/`)) ?? []
  if (!name || !facade) return undefined
  const folder = path.join(resident.kit, "facades", facade.folder)
  const { exports } = JSON.parse(readFileSync(path.join(folder, FACADE_MANIFEST), "utf8"))
  const file: string | undefined = exports[`.${wanted.slice(name.length)}`] ?? exports["./*"]
  return file && path.join(folder, file)
}

function resolves(specifier: string, from: string): boolean {
  // A host that supplies its API as a virtual module has no file for it.
  if (resident.host.pluginApi === "2.x" && specifier.startsWith(resident.host.nativePlugin)) return true
  return Boolean(attempt(() => Bun.resolveSync(specifier, path.dirname(from))))
}

/** Lets `ocp doctor` tell a plugin that the host runs itself from one that was never started. */
export function leaveToHost({ origin, root }: Loose): undefined {
  guestOf(origin, root).report.note("left-to-host", "the host runs it as it is")
}

/** Whether the host has imported a file. In Bun, `require.cache` holds ES modules too, and some that failed. */
export async function isImported(file: string): Promise<boolean> {
  if (createRequire(import.meta.url).cache[file] === undefined) return false
  return import(pathToFileURL(file).href).then(
    () => true,
    () => false,
  )
}
