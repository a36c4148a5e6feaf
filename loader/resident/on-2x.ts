import { statSync } from "node:fs"
import type { Adapted } from "../../runtime/plugin.ts"
import type { Context } from "../../runtime/v2/context.ts"
import { offerLodging } from "../../runtime/v2/lodging.ts"
import { showNotices } from "../../runtime/v2/notices.ts"
import type { Args } from "../../runtime/vocabulary.ts"
import { skippedFiles } from "../local-files.ts"
import { wantedBy, wantedTrees } from "../trees.ts"
import { adaptLoose, leaveToHost } from "./loose.ts"
import { guarded, layersAt, resident, worker } from "./self.ts"
import { type Stray, straysOf } from "./strays.ts"
import { adaptTrees, seen } from "./watch.ts"

/** The resident's `setup`, run for each project. It runs the classic files and folders that OpenCode 2.x drops. */
export async function start(context: Context): Promise<() => Promise<void>> {
  const { guest, host } = resident
  const { directory } = context.location
  guest.report.loaded([])
  showNotices(context, guest)
  seen.projects.set(directory, {})
  const layers = layersAt(directory)
  for (const folder of adaptTrees(wantedTrees(host, wantedBy(host, layers), process.env))) seen.adaptedLate.add(folder)
  if (layers.some(({ value }) => JSON.stringify([value.provider, value.providers]).includes("file://"))) {
    await (await import("../../runtime/entry-provider.ts")).adoptFileProviders(context, guest)
  }

  const cleanups: unknown[] = [offerLodging(context)]
  const run = (adapt: () => Promise<Adapted | undefined>, options: Args = {}): Promise<unknown> | undefined =>
    guarded(async () => cleanups.unshift(await (await adapt())?.entry.setup?.({ ...context, options })))
  const strays = straysOf(directory, layers, (report) => showNotices(context, { ...guest, report }))
  for (const stray of strays) await run(() => adaptDropped(stray), stray.options)
  for (const file of skippedFiles(host, { cwd: directory, env: process.env }, "tool")) {
    await run(async () => (await import("./local-tools.ts")).adaptToolFile(file))
  }

  return async () => {
    for (const cleanup of cleanups) if (typeof cleanup === "function") await guarded(async () => cleanup())
  }
}

/** Undefined for a plugin that the host runs itself. */
async function adaptDropped(stray: Stray): Promise<Adapted | undefined> {
  // A package that was adapted in time and has not come in yet is still being installed, or is switched off.
  if (stray.isPackage && !seen.adaptedLate.has(stray.target)) return undefined
  const loose = worker().describe(stray.target, stray.name, resident.settings)
  // The host takes a 2.x plugin from anywhere but a config entry that names a single file.
  const hostTakes = stray.kind === "dropped" || statSync(stray.target).isDirectory()
  if (hostTakes && loose.origin.dialect === "2.x") return leaveToHost(loose)
  const adapted = await adaptLoose(loose)
  const isNative = adapted.module?.definition && loose.origin.dialect !== "promise-v2"
  return hostTakes && isNative ? leaveToHost(loose) : adapted
}
