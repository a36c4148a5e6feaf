import { readdirSync } from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"

declare const Bun: { plugin: { clearAll(): void } }

/** A file that the host's executable tried to read, as opposed to one that the plugin's own code did. */
const HOST_READ = /^\s*at readFileSync.*\n.*(\$bunfs|~BUN)/m
const PACKAGE = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/

/**
 * Imports a plugin on a host with the quirk `strictTypeScriptImports`.
 *
 * Such a host has a Bun resolver, meant for its terminal interface, that reads every file which an import names
 * before Bun maps `./x.js` to `x.ts`, and throws at the first one that is missing. It runs ahead of any later
 * resolver and sees resolved paths too, so it can only be removed, which is done once it has refused a plugin.
 * It also reads the generated entry, where `load` must therefore not name the plugin in a string literal.
 */
export async function importPlugin<T>(load: () => Promise<T>): Promise<T> {
  try {
    return await load()
  } catch (error) {
    if (!(error instanceof Error && HOST_READ.test(error.stack ?? ""))) throw error
    Bun.plugin.clearAll()
    forgetPackage(String((error as NodeJS.ErrnoException).path))
    return load()
  }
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
