import { pathToFileURL } from "node:url"
import type { Plugin, PluginInput } from "@opencode-ai/plugin"
import { isRecord } from "../util/plain.ts"
import { type PatchReporter, reportPatch } from "./self-check.ts"

type Namespace = Record<string, unknown>
type Swap = (file: string, exports: () => Namespace) => void

/**
 * A classic host imports all its plugins at once, so one that was not adapted beforehand is in memory
 * before the host plugin can act. But the host calls them in turn, the host plugin first, and Bun can still swap a loaded
 * module's exports. Until the host's call comes, each export that it could take for a plugin leads to `server`.
 *
 * Returns the function that puts the real exports back and says whether the host made that call.
 */
export async function swapExports(
  file: string,
  isHosts: (input: unknown) => boolean,
  server: Plugin,
  report: PatchReporter,
): Promise<() => boolean> {
  const { mock } = await import("bun:test" as string)
  const swap: Swap = (...args) => mock?.module?.(...args)
  const live: Namespace = await import(pathToFileURL(file).href)
  const original = { ...live }
  let calledWith: PluginInput | undefined
  const restore = (): void => swap(file, () => original)

  const standIn =
    (real: unknown) =>
    (...args: Parameters<Plugin>): unknown => {
      if (calledWith && args[0] === calledWith) return {}
      // The module's own code sees the swap too, and may call its helpers meanwhile.
      if (!isHosts(args[0])) return (real as Plugin)(...args)
      calledWith = args[0]
      restore()
      return server(...args)
    }
  const swapped = Object.entries(original).flatMap(([name, value]): [string, unknown][] => {
    if (typeof value === "function") return [[name, standIn(value)]]
    const isPlugin = isRecord(value) && (value.server || (name === "default" && (value.setup || value.effect)))
    return isPlugin ? [[name, { ...value, server: standIn(value.server) }]] : []
  })
  swap(file, () => ({ ...original, ...Object.fromEntries(swapped) }))
  if (swapped.some(([name, value]) => live[name] !== value)) {
    reportPatch(report, "mock.module", "plugins that the host has imported already cannot be adapted")
    throw new Error("its exports could not be replaced")
  }

  return () => {
    if (!calledWith) restore()
    return !!calledWith
  }
}
