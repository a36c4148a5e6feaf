// The host plugin comes first in the host's list, but OpenCode runs plugin files after the listed plugins, and takes one
// `auth` and one `provider` hook from each. The standby file has that later place, so it hands the host a few empty
// hook objects, which the host plugin fills with the hooks of the plugins that it runs.

import type { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin"
import { mergeHooks } from "../../../runtime/plugin/merge-hooks.ts"
import { shared } from "../../../runtime/process/shared-state.ts"
import { hostPlugin } from "./self.ts"

const SINGLE_HOOKS = ["auth", "provider"] as const
const RESERVED = 8

/** By the client of the project that they were handed out for. */
const reserved = shared("host-plugin.late-hooks.1", () => new WeakMap<object, Hooks[]>())

/** Plugin functions for the standby, each of which gives the host one empty object. */
export function createPlaceholders(): Plugin[] {
  return Array.from({ length: RESERVED }, () => async ({ client }) => {
    const hooks: Hooks = {}
    reserved.set(client, [...(reserved.get(client) ?? []), hooks])
    return hooks
  })
}

/** Fills those objects. Without a standby there are none, and it returns the hooks for the host plugin to serve itself. */
export function placeHooks(plugins: Hooks[], { client }: PluginInput): Hooks {
  const own: Hooks = {}
  const places = reserved.get(client) ?? [own]
  const groups: Hooks[][] = [[]]
  for (const hooks of plugins) {
    const clash = SINGLE_HOOKS.find((name) => hooks[name] && groups.at(-1)?.some((other) => other[name]))
    if (clash && groups.length < places.length) groups.push([])
    else if (clash) {
      const message = `too many plugins that the host skips have the "${clash}" hook, and one is not served. List them in its config.`
      hostPlugin.report.problem(`one-${clash}`, message)
    }
    groups.at(-1)?.push(hooks)
  }
  for (const [index, group] of groups.entries()) Object.assign(places[index] as Hooks, mergeHooks(group))
  return own
}
