import type { Hooks } from "@opencode-ai/plugin"
import { configLayers } from "../../config/layers.ts"
import { readPluginEntry, splitSpec } from "../../config/spec.ts"
import { keepAliveAfterUnlist } from "../../opencode2/workarounds/keep-alive.ts"
import { createToasts, showNotices } from "../../opencode2/workarounds/notices.ts"
import { hideMarks, noteMarks } from "../../process/plugin-marks.ts"
import { boundToHost } from "../../process/project-cwd.ts"
import { shared } from "../../process/shared-state.ts"
import { swallow } from "../../report/trace.ts"
import type { AdapterContext } from "./context.ts"

/**
 * Runs one plugin function for one project. Some leave a mark on `globalThis` and return no hooks when they find it,
 * so as not to be loaded twice; on a service that would leave every project but the first without their guards.
 */
export async function startPlugin(adapter: AdapterContext, index: number, start: () => Promise<Hooks>): Promise<Hooks> {
  const starts = shared("v2.starts.1", () => new Map<string, Promise<boolean>>())
  const { name, root, report } = adapter.plugin
  const id = `${root} ${name} ${index}`

  const attempt = noteMarks(() => adapter.run(start))
  // Another project may have left its mark and not be through yet.
  const hadHooksElsewhere = starts.get(id)
  const hasHooks = attempt.then((hooks) => !isEmpty(hooks)).catch(() => false)
  const hasHooksAnywhere = hasHooks.then((has) => has || (hadHooksElsewhere ?? false))
  starts.set(id, hasHooksAnywhere)

  const first = await attempt
  if (!isEmpty(first) || !(await hadHooksElsewhere)) return first
  const second = await adapter.run(() => hideMarks(start))
  if (isEmpty(second)) report.problem("no-hooks", "it returned no hooks for one project, although it did for another")
  return second
}

/** The package names in the config's plugin lists. */
export function listPackages({ plugin, directory }: AdapterContext): string[] {
  const layers = configLayers(plugin.host, { cwd: directory, env: process.env }, swallow("reading a config"))
  const entries = layers.flatMap(({ value }) => [value.plugin ?? [], value.plugins ?? []].flat())
  return entries.flatMap((entry) => readPluginEntry(entry) ?? []).map(({ spec }) => splitSpec(spec).name ?? spec)
}

/** Moves a plugin that has just taken itself out of the config to the host plugin's context. */
export function moveIfUnlisted(adapter: AdapterContext, before: string[]): boolean {
  const { plugin } = adapter
  if (!before.includes(plugin.name)) return false
  const now = listPackages(adapter)
  if (now.includes(plugin.name)) return false
  const successors = [plugin.name, ...now.filter((name) => !before.includes(name))]
  const context = boundToHost(keepAliveAfterUnlist(adapter.context, successors, adapter.close))
  if (!context) return false
  Object.assign(adapter, { context, toast: createToasts(context) })
  showNotices(context, plugin)
  return true
}

function isEmpty(hooks: Hooks): boolean {
  return Object.keys(hooks).length === 0
}
