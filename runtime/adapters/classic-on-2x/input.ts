import type { PluginInput } from "@opencode-ai/plugin"
import type { Project } from "@opencode-ai/sdk/v2"
import { once } from "es-toolkit"
import { createQuery } from "../../plugin/database.ts"
import { asHost } from "../../process/project-cwd.ts"
import { type Fields, parseRecord, pruned, text } from "../../util/plain.ts"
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
    project: withStoredFields(adapter, readProject(adapter)),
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

/** The plugin API does not tell these fields. The database is opened only for a plugin that reads one. */
function withStoredFields({ plugin }: AdapterContext, project: Project): Project {
  const { time } = project
  const read = once((): Partial<Project> => {
    const [row] = asHost(() => createQuery(plugin.host)<Fields>("SELECT * FROM project WHERE id = ?", project.id)) ?? []
    if (!row) return { time }
    const icon = pruned({ url: text(row.icon_url), override: text(row.icon_url_override), color: text(row.icon_color) })
    return {
      name: text(row.name),
      icon: Object.keys(icon).length ? icon : undefined,
      commands: parseRecord(text(row.commands) ?? ""),
      time: { created: Number(row.time_created), updated: Number(row.time_updated) },
    }
  })
  for (const key of ["name", "icon", "commands", "time"] as const) {
    const set = (value: unknown): unknown => Object.assign(read(), { [key]: value })
    Object.defineProperty(project, key, { get: () => read()[key], set, enumerable: true, configurable: true })
  }
  return project
}

/** A shell whose commands run in the plugin's project, whoever calls it. */
function createShell({ run }: AdapterContext): unknown {
  const $ = (globalThis as { Bun?: { $: BunShell } }).Bun?.$
  if (!$) return undefined
  const shell = Object.assign(new $.Shell(), { escape: $.escape, braces: $.braces })
  return new Proxy(shell, { apply: (command, _self, args) => run(() => command(...args)) })
}
