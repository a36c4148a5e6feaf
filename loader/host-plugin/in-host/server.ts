// The host plugin is OCP's own: the one plugin that `ocp setup` lists. It keeps a host's other plugins adapted.

import type { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin"
import { supportedHosts } from "../../../profiles/index.ts"
import type { Context } from "../../../runtime/opencode2/context.ts"
import { confirm2x } from "../../../runtime/plugin/context.ts"
import { bridgeEnvironment } from "../../../runtime/process/env-bridge.ts"
import { noteServerOnLoad } from "../../../runtime/process/host-server.ts"
import { shared } from "../../../runtime/process/shared-state.ts"
import { type Split, splitExports } from "../../../runtime/process/split-exports.ts"
import { showToasts } from "../../../runtime/report/reporter.ts"
import { createPlaceholders } from "./late-hooks.ts"
import { takeOverEarlyFiles } from "./listed-early.ts"
import { findMissedPlugins, isLeftUnlisted } from "./relist.ts"
import { guarded, hostPlugin } from "./self.ts"
import { watchInstalls } from "./watch.ts"

const BASES = supportedHosts.filter(({ pluginApi }) => pluginApi === "classic").map(({ id }) => id)
const NO_HOST =
  "this program was not recognised, so plugins run as they are and their guards may not hold. " +
  `Set OPENCODE_COMPAT_HOST to the host that it is built on: ${BASES.slice(0, -1).join(", ")} or ${BASES.at(-1)}.`

guarded(() => bridgeEnvironment(hostPlugin.plugin))
guarded(watchInstalls)
await guarded(takeOverEarlyFiles)

// Two configs may each list a host plugin. A classic host makes one client each time it opens a project.
const served = shared("host-plugin.served.1", () => new WeakSet<object>())

const server: Plugin = (input) => serve(input)

/** Called by the standby file, after the listed plugins. It takes over where the host plugin is hidden or unlisted. */
async function standIn(input: PluginInput): Promise<Hooks> {
  const missed = !served.has(input.client) && guarded(() => findMissedPlugins(input.directory))
  return missed ? serve(input, missed) : {}
}

async function serve(input: PluginInput, missed?: string[]): Promise<Hooks> {
  if (served.has(input.client)) return {}
  served.add(input.client)

  showToasts(hostPlugin.report, input)
  if (hostPlugin.host.pluginApi === "none") {
    hostPlugin.report.problem("no-host", NO_HOST)
    return {}
  }
  return (await guarded(async () => (await import("./on-classic.ts")).start(input, missed))) ?? {}
}

async function setup(context: Context): Promise<unknown> {
  // The second loader of OpenCode 1.x and Kilo calls this too, with a context that has no `app`.
  if (!context.app) return undefined
  if (hostPlugin.host.pluginApi !== "2.x") {
    confirm2x(hostPlugin.plugin)
    guarded(watchInstalls)
  }
  return guarded(async () => (await import("./on-2x.ts")).start(context))
}

/** Called by the folder that `ocp install --project` gives OpenCode 2.x in place of an entry. */
async function setupUnlisted(context: Context): Promise<unknown> {
  return guarded(() => isLeftUnlisted(context.location.directory)) ? setup(context) : undefined
}

/** What the standby file exports as `then` on a classic host. */
function splitStandby(): Split | undefined {
  const { pluginApi, quirks } = hostPlugin.host
  return pluginApi === "classic" && !quirks.ignoresThenExport
    ? splitExports([standIn, ...createPlaceholders()], {})
    : undefined
}

export default noteServerOnLoad({ id: "ocp", server, setup, standIn, setupUnlisted, splitStandby })
