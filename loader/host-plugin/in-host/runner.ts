// Keeps the plugin files that the host plugin runs in one project of OpenCode 2.x in step with the disk.

import { statSync } from "node:fs"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import pLimit from "p-limit"
import type { Adapted } from "../../../runtime/load/adapt-plugin.ts"
import type { Slot, Slots } from "../../../runtime/opencode2/workarounds/slots.ts"
import { workIn } from "../../../runtime/process/project-cwd.ts"
import { shared } from "../../../runtime/process/shared-state.ts"
import type { Fields } from "../../../runtime/util/plain.ts"
import { LIBRARIES, locateCache } from "../../cache/layout.ts"
import { attempt } from "../../fs/files.ts"
import { forgetFilePlugin } from "./file-plugins/import.ts"
import { describePlugin, guarded, hostPlugin } from "./self.ts"
import type { FilePlugin } from "./worker.ts"

/** OpenCode 2.x answers some routes with an error if a project's plugins take five seconds. */
const LONGEST_WAIT_MS = 3_000

export interface Runnable {
  name: string
  /** Its file or folder. */
  target: string
  options?: Fields
  /** Undefined for a plugin that the host runs itself. */
  adapt(filePlugin: FilePlugin): Promise<Adapted | undefined>
}

interface Running {
  /** The files that it was made from, and how they and its options stood then. */
  watched: string[]
  stamp: string
  slot?: Slot
  cleanup?: unknown
}

/** Returns the function that starts what is new in a list, restarts what has changed, and stops what is gone. */
export function createRunner(slots: Slots, directory: string): (list: () => Runnable[]) => Promise<void> {
  const running = new Map<string, Running>()
  let ranks = new Map<string, number>()
  const inTurn = pLimit(1)

  async function sync(wanted: Runnable[]): Promise<void> {
    ranks = new Map(wanted.map(({ name }, index) => [name, index]))
    // What is gone goes last, so that a guard that was only renamed is never off for the sessions that are at work.
    const changed = wanted.filter(({ name, options }) => {
      const old = running.get(name)
      return !old || old.stamp !== takeStamp(old.watched, options)
    })
    if (changed.length) {
      await afterOtherProjects(async () => {
        for (const plugin of changed) await guarded(() => launch(plugin, running.get(plugin.name)))
      })
    }
    for (const [name, gone] of [...running].reverse()) {
      if (ranks.has(name)) continue
      running.delete(name)
      await dispose(gone)
      await gone.slot?.close()
    }
  }

  async function launch(plugin: Runnable, old: Running | undefined): Promise<void> {
    const filePlugin = describePlugin(plugin.target, plugin.name)
    const watched = [plugin.target, ...filePlugin.scripts]
    const now: Running = { watched, stamp: takeStamp(watched, plugin.options) }
    // Another project may have imported an earlier text.
    const [imported, text] = [shared("host-plugin.imported.1", () => new Map<string, string>()), takeStamp(watched)]
    if (old || (imported.get(filePlugin.file) ?? text) !== text) forgetFilePlugin(filePlugin)
    imported.set(filePlugin.file, text)
    const adapted = await workIn(directory)(() => plugin.adapt(filePlugin))
    running.set(plugin.name, now)
    if (adapted && !adapted.module) {
      watched.push(...listSupplies(filePlugin))
      now.stamp = takeStamp(watched, plugin.options)
    }

    // The old hooks stay until the new ones are in place, for the same reason.
    await dispose(old)
    if (adapted) now.slot = slots.open(() => ranks.get(plugin.name) ?? 0)
    now.cleanup = await adapted?.entry.setup?.({ ...now.slot?.context, options: plugin.options ?? {} })
    await old?.slot?.close()
  }

  return (list) => inTurn(() => sync(list()))
}

/**
 * Bun keeps one copy of a module, so plugin files share a helper only if no other project imports it between them. A
 * plugin that is slow to start in one project holds up the next only for a while.
 */
function afterOtherProjects(launchAll: () => Promise<void>): Promise<void> {
  const queue = shared("host-plugin.launches.1", () => ({ last: Promise.resolve() }))
  const patience = sleep(LONGEST_WAIT_MS, undefined, { ref: false })
  queue.last = Promise.race([queue.last, patience]).then(launchAll)
  return queue.last
}

async function dispose(plugin: Running | undefined): Promise<void> {
  const cleanup = plugin?.cleanup
  if (typeof cleanup === "function") await guarded(async () => cleanup())
}

/** The folders in which an import that has failed may yet turn up. */
function listSupplies({ scripts, root }: FilePlugin): string[] {
  const libraries = path.join(locateCache(hostPlugin.host, process.env), LIBRARIES)
  const beside = ["node_modules", "package.json"].map((name) => path.join(root, "..", name))
  return [...scripts.map((file) => path.dirname(file)), ...beside, libraries]
}

function takeStamp(files: string[], options?: Fields): string {
  const stats = files.map((file) => attempt(() => statSync(file)))
  // A plugin may keep its own data in its folder, which changes that folder's times. Only a link's move counts there.
  const marks = stats.map((each, at) => (at === 0 ? each?.ino : [each?.ino, each?.size, each?.mtimeMs]))
  return JSON.stringify([options, marks])
}
