import type { Hooks } from "@opencode-ai/plugin"
import { shared } from "../shared.ts"
import type { Bridge } from "./bridge.ts"

const globals = globalThis as Record<PropertyKey, unknown>

/**
 * Runs one plugin function for one project. Some leave a mark on `globalThis` and return no hooks when they find it,
 * so as not to be loaded twice; on a service that would leave every project but the first without their guards.
 */
export async function startPlugin(bridge: Bridge, index: number, start: () => Promise<Hooks>): Promise<Hooks> {
  const marks = shared("v2.marks", () => new Set<PropertyKey>())
  const running = shared("v2.running", () => new Set<string>())
  const { name, root, report } = bridge.guest
  const id = `${root} ${name} ${index}`

  const known = new Set(Reflect.ownKeys(globals))
  let hooks = await bridge.run(start)
  for (const key of Reflect.ownKeys(globals)) if (!known.has(key) && !isOurs(key)) marks.add(key)

  if (running.has(id) && isEmpty(hooks)) {
    hooks = await bridge.run(() => without(marks, start))
    if (isEmpty(hooks)) report.note("no-hooks", "it returned no hooks for one project, although it did for another")
  }
  if (!isEmpty(hooks)) running.add(id)
  return hooks
}

/** The globals are back before anything else can run, so the instances that own them never miss them. */
function without<T>(keys: Set<PropertyKey>, action: () => T): T {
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
