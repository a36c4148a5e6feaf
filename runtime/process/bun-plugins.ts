// MiMo 0.1 and OpenCode 1.14 register a Bun resolver, meant for their terminal interface, on the thread that loads
// plugins. To see it, list a package whose TypeScript source imports `./x.js` for `x.ts`: it fails with ENOENT.

import { readdirSync } from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"
import { type PatchReporter, reportPatch } from "./self-check.ts"
import { shared } from "./shared-state.ts"

type Load = (file: { path: string }) => object
type Setup = (build: { onLoad(which: { filter: RegExp }, load: Load): void }) => void

declare const Bun: { plugin: { (plugin: { name: string; setup: Setup }): void; clearAll(): void } }

/** A file that the host's executable tried to read, as opposed to one that the plugin's own code did. */
const HOST_READ = /^\s*at readFileSync.*\n.*(\$bunfs|~BUN)/m
const PACKAGE = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/

/**
 * Imports a plugin. That resolver reads every file which an import names before Bun maps `./x.js` to `x.ts`, and throws
 * at the first one that is missing. It runs ahead of any later resolver and sees resolved paths too, so it can only be
 * removed, which is done once it has refused a plugin. It also reads the generated entry, where `load` must therefore
 * not name the plugin in a string literal.
 */
export async function importPlugin<T>(load: () => Promise<T>, report: PatchReporter): Promise<T> {
  try {
    return await load()
  } catch (error) {
    if (!isRefusal(error)) throw error
    Bun.plugin.clearAll()
    forgetPackage(String(error.path))
    return load().catch((again: unknown) => {
      if (isRefusal(again)) reportPatch(report, "clearAll", "the host cannot import TypeScript files by a .js name")
      throw again
    })
  }
}

function isRefusal(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && HOST_READ.test(error.stack ?? "")
}

/**
 * Has Bun ask `load` for the files that match. The resolver claims every file that it has seen, ahead of any later hook,
 * so it goes first. Bun can only remove all of its plugins at once.
 */
export function addLoader(filter: RegExp, load: Load): void {
  const hasResolver = Symbol.for("opentui.solid.runtime-plugin-support") in globalThis
  if (hasResolver) shared("tui-resolver-removed.1", () => Bun.plugin.clearAll() ?? true)
  const add = (): true => Bun.plugin({ name: "ocp-imports", setup: (build) => build.onLoad({ filter }, load) }) ?? true
  // Where the host has that resolver, another import may have taken it out since, and this loader with it.
  if (hasResolver) add()
  else shared(`loader.1 ${filter.source}`, add)
}

/** Bun remembers each module whose import failed, and does not list them. The generated entry is in a dot folder. */
function forgetPackage(file: string): void {
  const folder = PACKAGE.exec(file)?.[0]
  if (!folder) return
  const { cache } = createRequire(file)
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (!name.startsWith(".")) delete cache[path.join(folder, name)]
  }
}
