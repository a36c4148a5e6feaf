import type * as Pacote from "pacote"

let settings: Promise<Pacote.Options> | undefined

/** npm's downloader with the user's own settings. It is large, and a run with a warm cache may never need it. */
export async function npm(): Promise<{ pacote: Omit<typeof Pacote, "default">; options: Pacote.Options }> {
  const { default: pacote } = await import("pacote")
  const { loadNpmOptions } = await import("../arborist-hook/npm-config.ts")
  settings ??= loadNpmOptions(process.cwd(), process.env)
  return { pacote, options: await settings }
}
