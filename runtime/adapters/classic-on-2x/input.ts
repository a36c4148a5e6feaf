import type { PluginInput } from "@opencode-ai/plugin"
import { createClient, SERVER_URL } from "./client/index.ts"
import type { Bridge } from "./context.ts"
import { classicProject } from "./shapes/project.ts"

interface BunShell {
  Shell: new () => (...words: unknown[]) => unknown
  escape: unknown
  braces: unknown
}

export function pluginInput(bridge: Bridge): PluginInput {
  const { guest, directory, worktree } = bridge
  const input = {
    client: createClient(bridge),
    project: classicProject(bridge),
    directory,
    worktree,
    serverUrl: new URL(SERVER_URL),
    $: createShell(bridge),
    experimental_workspace: {
      register: () => guest.report.problem("workspace-unsupported", "this host takes no workspace adapters"),
    },
  }
  return input as unknown as PluginInput
}

/** A shell whose commands run in the plugin's project, whoever calls it. */
function createShell({ run }: Bridge): unknown {
  const $ = (globalThis as { Bun?: { $: BunShell } }).Bun?.$
  if (!$) return undefined
  const shell = Object.assign(new $.Shell(), { escape: $.escape, braces: $.braces })
  return new Proxy(shell, { apply: (command, _self, words) => run(() => command(...words)) })
}
