import { AsyncLocalStorage } from "node:async_hooks"
import type { Hooks } from "@opencode-ai/plugin"
import { configLayers } from "../../config/layers.ts"
import { readPluginEntry, splitSpec } from "../../config/spec.ts"
import { keepAliveAfterUnlist } from "../../opencode2/keep-alive.ts"
import { createToasts, showNotices } from "../../opencode2/notices.ts"
import { boundToHost } from "../../process/project-cwd.ts"
import { shared } from "../../process/shared-state.ts"
import type { AdapterContext } from "./context.ts"

const globals = globalThis as Record<PropertyKey, unknown>

/**
 * Runs one plugin function for one project. Some leave a mark on `globalThis` and return no hooks when they find it,
 * so as not to be loaded twice; on a service that would leave every project but the first without their guards.
 */
export async function startPlugin(adapter: AdapterContext, index: number, start: () => Promise<Hooks>): Promise<Hooks> {
  const marks = shared("v2.marks.1", () => new Set<PropertyKey>())
  const starts = shared("v2.starts.1", () => new Map<string, Promise<boolean>>())
  const { name, root, report } = adapter.plugin
  const id = `${root} ${name} ${index}`

  const known = new Set(Reflect.ownKeys(globals))
  const attempt = adapter.run(start).finally(() => {
    for (const key of Reflect.ownKeys(globals)) if (!known.has(key) && !isOurs(key)) marks.add(key)
  })
  // Another project may have left its mark and not be through yet.
  const hadHooksElsewhere = starts.get(id)
  const hasHooks = attempt.then((hooks) => !isEmpty(hooks)).catch(() => false)
  starts.set(
    id,
    hasHooks.then((has) => has || (hadHooksElsewhere ?? false)),
  )

  const first = await attempt
  if (!isEmpty(first) || !(await hadHooksElsewhere)) return first
  const second = await adapter.run(() => without(marks, start))
  if (isEmpty(second)) report.problem("no-hooks", "it returned no hooks for one project, although it did for another")
  return second
}

/** The package names in the config's plugin lists. */
export function listedPackages({ plugin, directory }: AdapterContext): string[] {
  const entries = configLayers(plugin.host, { cwd: directory, env: process.env }, () => {}).flatMap(({ value }) =>
    [value.plugin ?? [], value.plugins ?? []].flat(),
  )
  return entries.flatMap((entry) => readPluginEntry(entry) ?? []).map(({ spec }) => splitSpec(spec).name ?? spec)
}

/** Moves a plugin that has just taken itself out of the config to the host plugin's context. */
export function moveIfUnlisted(adapter: AdapterContext, before: string[]): boolean {
  const { plugin } = adapter
  if (!before.includes(plugin.name)) return false
  const now = listedPackages(adapter)
  if (now.includes(plugin.name)) return false
  const successors = [plugin.name, ...now.filter((name) => !before.includes(name))]
  const context = boundToHost(keepAliveAfterUnlist(adapter.context, successors, adapter.close))
  if (!context) return false
  Object.assign(adapter, { context, toast: createToasts(context) })
  showNotices(context, plugin)
  return true
}

/** Runs a plugin function that finds these globals unset, across its awaits too. All other code still sees them. */
async function without<T>(keys: Set<PropertyKey>, action: () => Promise<T>): Promise<T> {
  const view = shared("v2.hidden-marks.1", () => new AsyncLocalStorage<Map<PropertyKey, unknown>>())
  const own = new Map<PropertyKey, unknown>([...keys].map((key) => [key, undefined]))
  for (const key of keys) {
    const mark = Object.getOwnPropertyDescriptor(globals, key)
    if (!mark || !("value" in mark)) continue
    Reflect.defineProperty(globals, key, {
      get: () => (view.getStore()?.has(key) ? view.getStore()?.get(key) : mark.value),
      set(value: unknown) {
        if (view.getStore()?.has(key)) view.getStore()?.set(key, value)
        else mark.value = value
      },
    })
  }
  try {
    return await view.run(own, () => deleting(keys, action))
  } finally {
    own.clear()
  }
}

/** For a plugin that asks with `in`. The globals are back before anything else can run. */
function deleting<T>(keys: Set<PropertyKey>, action: () => T): T {
  const saved = [...keys].map((key) => [key, Object.getOwnPropertyDescriptor(globals, key)] as const)
  for (const key of keys) Reflect.deleteProperty(globals, key)
  try {
    return action()
  } finally {
    for (const [key, descriptor] of saved) if (descriptor) Reflect.defineProperty(globals, key, descriptor)
  }
}

function isEmpty(hooks: Hooks): boolean {
  return Object.keys(hooks).length === 0
}

function isOurs(key: PropertyKey): boolean {
  return typeof key === "symbol" && key.description?.startsWith("ocp.") === true
}
