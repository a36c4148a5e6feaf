import type { Hooks, Plugin, PluginInput, PluginOptions } from "@opencode-ai/plugin"
import { CLASSIC_HOOKS } from "../../profiles/opencode.ts"
import { traceSwallowed } from "../report/trace.ts"

type Hook = (...args: unknown[]) => unknown

/** A host goes on to the next plugin when one of these throws. A throw in any other hook stops the action. */
const ISOLATED = new Set(["config", "dispose"])

/** Runs plugin functions one at a time, as a host does. */
export async function startAll(servers: Plugin[], input: PluginInput, options?: PluginOptions): Promise<Hooks> {
  const started: Hooks[] = []
  for (const server of servers) started.push(await server(input, options))
  return mergeHooks(started)
}

/** The plugin's hooks, with those of its prototype, each able to use `this`. */
export function bindHooks(given: Hooks): Hooks {
  const all = given as Record<string, unknown>
  const names = new Set([...Object.keys(all), ...CLASSIC_HOOKS.filter((name) => all[name])])
  // A helper that a module exports is run as a plugin too, and may return anything, such as Bun's `$`, which has no `bind`.
  const bind = (member: unknown): unknown =>
    typeof member === "function" ? Function.prototype.bind.call(member, given) : member
  return Object.fromEntries([...names].map((name) => [name, bind(all[name])]))
}

/** One hooks object that behaves as these do when a host runs them in turn. */
export function mergeHooks(list: Hooks[]): Hooks {
  if (list.length === 1 && list[0]) return list[0]
  const merged: Record<string, unknown> = {}
  const chains = new Map<string, Hook[]>()
  for (const hooks of list) {
    for (const [name, value] of Object.entries(hooks)) {
      if (typeof value === "function")
        chains.set(name, [...(chains.get(name) ?? []), (...args) => Reflect.apply(value, hooks, args)])
      else if (name === "tool") merged.tool = { ...(merged.tool as Hooks["tool"]), ...value }
      else if (value) merged[name] = value
    }
  }
  for (const [name, chain] of chains) merged[name] = chain.length === 1 ? chain[0] : inTurn(name, chain)
  return merged as Hooks
}

function inTurn(name: string, chain: Hook[]): Hook {
  if (name === "event") return (...args) => Promise.all(chain.map(async (hook) => hook(...args)))
  return async (...args) => {
    const errors: unknown[] = []
    for (const hook of chain) {
      try {
        await hook(...args)
      } catch (error) {
        if (!ISOLATED.has(name)) throw error
        if (errors.length) traceSwallowed(`a further ${name} hook`, error)
        errors.push(error)
      }
    }
    if (errors.length) throw errors[0]
  }
}
