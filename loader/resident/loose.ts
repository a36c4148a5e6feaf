import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { guestOf } from "../../runtime/guest.ts"
import type { Namespace } from "../../runtime/module.ts"
import type { Adapted } from "../../runtime/plugin.ts"
import { installedTree } from "../cache.ts"
import { FACADES } from "../kit.ts"
import { declaredIn } from "../libraries.ts"
import { readManifest } from "../manifest.ts"
import { packageOf } from "../spec.ts"
import { resident } from "./self.ts"
import type { Loose } from "./worker.ts"

declare const Bun: {
  resolveSync(specifier: string, from: string): string
  plugin(plugin: {
    name: string
    setup(build: { onLoad(which: { filter: RegExp }, load: (file: { path: string }) => object): void }): void
  }): void
}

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
  if (supplied.size) redirect(loose.scripts, supplied)
  return import(pathToFileURL(loose.file).href)
}

/** Rewrites the specifiers in memory, for these scripts only. A virtual module would replace other plugins' copies too. */
function redirect(scripts: string[], files: Map<string, string>): void {
  const filter = new RegExp(`^(${scripts.map((file) => file.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})$`)
  const rewrite = (whole: string, lead: string, _quote: string, specifier: string): string =>
    files.has(specifier) ? lead + JSON.stringify(files.get(specifier)) : whole
  Bun.plugin({
    name: "ocp-facades",
    setup(build) {
      build.onLoad({ filter }, (file) => ({
        contents: readFileSync(file.path, "utf8").replace(IMPORT, rewrite),
        loader: /\.[cm]?([jt]sx?)$/.exec(file.path)?.[1],
      }))
    },
  })
  // The host may have tried the file already, and failed.
  for (const file of scripts) delete createRequire(import.meta.url).cache[file]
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
  const file = (readManifest(folder)?.exports as Record<string, string> | undefined)?.[`.${wanted.slice(name.length)}`]
  return file && path.join(folder, file)
}

function resolves(specifier: string, from: string): boolean {
  // A host that supplies its API as a virtual module has no file for it.
  if (resident.host.pluginApi === "2.x" && specifier.startsWith(resident.host.nativePlugin)) return true
  try {
    return Boolean(Bun.resolveSync(specifier, path.dirname(from)))
  } catch {
    return false
  }
}

/** In Bun, `require.cache` holds the ES modules too. */
export function isLoaded(file: string): boolean {
  return createRequire(import.meta.url).cache[file] !== undefined
}
