import { createHash } from "node:crypto"
import { opencode2 } from "../../../profiles/opencode2.ts"
import type { Context, Editable, Location } from "../../opencode2/context.ts"
import type { Fields } from "../../util/plain.ts"
import type { Logins } from "./auth/index.ts"
import { createCatalogs } from "./client/catalogs.ts"
import { createPermissions } from "./client/permissions.ts"
import type { Prompts } from "./client/prompts.ts"
import { createSessions } from "./client/sessions.ts"
import { createStorage } from "./client/storage.ts"
import type { AdapterContext } from "./context.ts"
import { createExperimental } from "./domains/experimental.ts"
import type { Guidance } from "./domains/guidance.ts"
import { listPlugins } from "./domains/plugins.ts"
import { createRpc } from "./domains/rpc.ts"
import { createVcs } from "./domains/vcs.ts"
import type { WebSearch } from "./domains/websearch.ts"
import { createWorktrees } from "./domains/worktrees.ts"
import type { Events } from "./events/index.ts"
import type { Tools } from "./hooks/tools.ts"
import type { Editors, Transformed } from "./registry.ts"

interface Parts {
  tools: Tools
  prompts: Prompts
  events: Events
  logins: Logins
  guidance: Guidance
  websearch: WebSearch
}

/** Each member of each domain. A release that adds one fails to compile until it is served or refused. */
type Members = { [Name in keyof Context]: Record<keyof Context[Name], unknown> | Context[Name] }

/** The argument of a 2.x `setup`. */
export function createContext(
  adapter: AdapterContext,
  { tools, prompts, events, logins, guidance, websearch }: Parts,
  options: Fields,
): Members {
  const { registry } = adapter
  const catalogs = createCatalogs(adapter)
  const location = toLocation(adapter)
  const hook = (domain: string) => (name: string, callback: () => unknown, scope?: { providerID?: string }) =>
    registry.hook(`${domain}.${name}`, callback, scope?.providerID)
  const editable = <Domain extends Transformed>(domain: Domain): Editable<Editors[Domain]> => ({
    transform: (callback) => registry.transform(domain, callback),
    reload: () => registry.reload(domain),
  })
  const experimental = createExperimental(adapter, editable("artifact"))
  const generate: Context["session"]["generate"] = async (input, call) =>
    (await import("./domains/generate.ts")).generateInSession(adapter, { prompts, tools }, input, call?.signal) as never

  return {
    // Plugins check the version to learn which API they were given.
    app: { name: "cli", version: opencode2.apiLevel as string, channel: "ocp" },
    options,
    location,
    agent: { ...editable("agent"), ...catalogs.agent },
    aisdk: { hook: hook("aisdk") },
    command: { ...editable("command"), ...catalogs.command },
    credential: logins.credential,
    event: { subscribe: events.subscribe },
    experimental,
    generate: { text: experimental.generate.text },
    integration: { ...editable("integration"), ...logins.domain },
    mcp: { ...editable("mcp"), ...catalogs.mcp },
    model: { ...editable("model"), ...catalogs.model },
    permission: { hook: hook("permission"), ...createPermissions(adapter, tools, prompts) },
    plugin: { list: async () => adapter.located(await listPlugins(adapter)) },
    provider: { ...editable("provider"), ...catalogs.provider },
    reference: { ...editable("reference"), ...guidance.reference },
    rpc: createRpc(adapter),
    session: {
      hook: hook("session"),
      ...createSessions(adapter, prompts),
      ...prompts.domain,
      generate,
      instructions: guidance.instructions,
    },
    shell: { hook: hook("shell") },
    skill: { ...editable("skill"), ...catalogs.skill },
    storage: createStorage(adapter.plugin.host, adapter.id),
    tool: { ...editable("tool"), list: tools.list, hook: hook("tool") },
    vcs: { ...editable("vcs"), ...createVcs(adapter, location) },
    websearch: { ...editable("websearch"), ...websearch.domain },
    worktree: { ...editable("worktree"), ...createWorktrees(adapter, location) },
  }
}

/** Outside a repository a classic host has one project, "global", with the file system's root as its worktree. */
function toLocation({ input: { directory, worktree, project } }: AdapterContext): Location {
  if (project.id === "global") {
    const id = createHash("sha1").update(directory).digest("hex")
    return { directory, project: { id, directory, canonical: directory } }
  }
  return { directory, project: { id: project.id, directory: worktree, canonical: project.worktree } }
}
