import { existsSync } from "node:fs"
import path from "node:path"
import type { PluginInput } from "@opencode-ai/plugin"
import type { Fields } from "../v2/context.ts"
import type { Bridge } from "./bridge.ts"
import { createClient, SERVER_URL } from "./client/index.ts"

interface BunShell {
  Shell: new () => { cwd(directory: string): object }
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
    $: shellIn(directory),
    experimental_workspace: {
      register: () => guest.report.problem("workspace-unsupported", "this host takes no workspace adapters"),
    },
  }
  return input as unknown as PluginInput
}

function shellIn(directory: string): unknown {
  const $ = (globalThis as { Bun?: { $: BunShell } }).Bun?.$
  return $ && Object.assign(new $.Shell().cwd(directory), { escape: $.escape, braces: $.braces })
}

export function classicProject({ context, worktree }: Bridge): Fields {
  const vcs = existsSync(path.join(worktree, ".git")) ? "git" : undefined
  return { id: context.location.project.id, worktree, vcs, sandboxes: [], time: { created: 0, updated: 0 } }
}
