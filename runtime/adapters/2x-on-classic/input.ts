import { createHash } from "node:crypto"
import { opencode2 } from "../../../profiles/opencode2.ts"
import type { Editable, Location } from "../../opencode2/context.ts"
import type { Fields } from "../../util/plain.ts"
import type { Logins } from "./auth/index.ts"
import { createCatalogs } from "./client/catalogs.ts"
import { createPermissions } from "./client/permissions.ts"
import type { Prompts } from "./client/prompts.ts"
import { createSessions } from "./client/sessions.ts"
import { createStorage } from "./client/storage.ts"
import type { AdapterContext } from "./context.ts"
import type { Events } from "./events/index.ts"
import type { Gaps } from "./gaps.ts"
import type { Tools } from "./hooks/tools.ts"
import type { Transformed } from "./registry.ts"

interface Parts {
  gaps: Gaps
  tools: Tools
  prompts: Prompts
  events: Events
  logins: Logins
}

/** The argument of a 2.x `setup`. gaps.ts lists what it lacks. */
export function createContext(
  adapter: AdapterContext,
  { gaps, tools, prompts, events, logins }: Parts,
  options: Fields,
): Fields {
  const { registry } = adapter
  const catalogs = createCatalogs(adapter)
  const hook = (domain: string) => (name: string, callback: () => unknown, scope?: { providerID?: string }) =>
    registry.hook(`${domain}.${name}`, callback, scope?.providerID)
  const editable = (domain: Transformed): Editable<never> => ({
    transform: (callback) => registry.transform(domain, callback),
    reload: () => registry.reload(domain),
  })

  return gaps.watch("ctx", {
    // Plugins check the version to learn which API they were given.
    app: { name: "cli", version: opencode2.apiLevel, channel: "ocp" },
    options,
    location: toLocation(adapter),
    agent: { ...editable("agent"), ...catalogs.agent },
    aisdk: { hook: hook("aisdk") },
    command: { ...editable("command"), ...catalogs.command },
    event: { subscribe: events.subscribe },
    integration: gaps.watch("ctx.integration", {
      ...editable("integration"),
      ...logins.domain,
      connect: gaps.watch("ctx.integration.connect", logins.domain.connect),
    }),
    mcp: { ...editable("mcp"), ...catalogs.mcp },
    model: { ...editable("model"), ...catalogs.model },
    permission: gaps.watch("ctx.permission", createPermissions(adapter, tools)),
    provider: { ...editable("provider"), ...catalogs.provider },
    session: gaps.watch("ctx.session", {
      hook: hook("session"),
      ...createSessions(adapter, prompts),
      ...prompts.domain,
    }),
    shell: { hook: hook("shell") },
    skill: { ...editable("skill"), ...catalogs.skill },
    storage: createStorage(adapter.plugin.host, adapter.id),
    tool: { ...editable("tool"), list: tools.list, hook: hook("tool") },
  })
}

/** Outside a repository a classic host has one project, "global", with the file system's root as its worktree. */
function toLocation({ input: { directory, worktree, project } }: AdapterContext): Location {
  if (project.id === "global") {
    const id = createHash("sha1").update(directory).digest("hex")
    return { directory, project: { id, directory, canonical: directory } }
  }
  return { directory, project: { id: project.id, directory: worktree, canonical: project.worktree } }
}
