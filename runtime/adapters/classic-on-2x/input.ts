import type { PluginInput } from "@opencode-ai/plugin"
import type { Project } from "@opencode-ai/sdk/v2"
import { once } from "es-toolkit"
import { createQuery } from "../../plugin/database.ts"
import { asHost } from "../../process/project-cwd.ts"
import { createClient } from "./client/index.ts"
import { openServer } from "./client/server-url.ts"
import type { AdapterContext } from "./context.ts"
import { readProject } from "./shapes/project.ts"

interface BunShell {
  Shell: new () => (...args: unknown[]) => unknown
  escape: unknown
  braces: unknown
}

export function createPluginInput(adapter: AdapterContext): PluginInput {
  const { plugin, directory, worktree } = adapter
  const input = {
    client: createClient(adapter),
    project: withStoredTime(adapter, readProject(adapter)),
    directory,
    worktree,
    get serverUrl(): URL {
      return new URL(adapter.once(openServer))
    },
    $: createShell(adapter),
    experimental_workspace: {
      register: () => plugin.report.problem("workspace-unsupported", "this host takes no workspace adapters"),
    },
  } satisfies Record<keyof PluginInput, unknown>
  return input as unknown as PluginInput
}

/** The plugin API does not tell when a project was made. The database is opened only for a plugin that asks. */
function withStoredTime({ plugin }: AdapterContext, project: Project): Project {
  const sql = "SELECT time_created AS created, time_updated AS updated FROM project WHERE id = ?"
  const read = once(() => asHost(() => createQuery(plugin.host)<Project["time"]>(sql, project.id))?.[0] ?? project.time)
  return {
    ...project,
    get time(): Project["time"] {
      return read()
    },
  }
}

/** A shell whose commands run in the plugin's project, whoever calls it. */
function createShell({ run }: AdapterContext): unknown {
  const $ = (globalThis as { Bun?: { $: BunShell } }).Bun?.$
  if (!$) return undefined
  const shell = Object.assign(new $.Shell(), { escape: $.escape, braces: $.braces })
  return new Proxy(shell, { apply: (command, _self, args) => run(() => command(...args)) })
}
