declare const Bun: { plugin: { clearAll(): void } }

/** A file that the host's executable tried to read, as opposed to one that the plugin's own code did. */
const HOST_READ = /^\s*at readFileSync.*\n.*(\$bunfs|~BUN)/m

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
    return load()
  }
}
