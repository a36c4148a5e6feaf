import { relative } from "node:path"
import type { Session } from "@opencode-ai/sdk/v2"
import { describeLastRun, sumUsage, toV2Context } from "../../../convert/history/runs.ts"
import { toClassicRule } from "../../../convert/permissions.ts"
import { toV2Session } from "../../../convert/sessions.ts"
import type { Context, InSession, SessionInfo } from "../../../opencode2/context.ts"
import { defined } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import type { Prompts } from "./prompts.ts"
import { createStorage } from "./storage.ts"

type Sessions = Pick<
  Context["session"],
  "list" | "create" | "get" | "update" | "remove" | "interrupt" | "context" | "move"
>
type Query = NonNullable<Parameters<Sessions["list"]>[0]> & { offset?: number }

const RECENT_MESSAGES = 50
const DEFAULT_PAGE = 50
/** A classic host lists 100 sessions unless it is asked for more, and has no paging. */
const ALL = 100_000

/** The session methods that read and edit records. */
export function createSessions(
  { host, names, plugin, services, refuse, announce, input }: AdapterContext,
  { selections, isBusy }: Prompts,
): Sessions {
  const metadataStore = createStorage(plugin.host, "metadata", "session")

  /** MiMo and old releases of OpenCode 1.x store no metadata with a session, so OCP does. */
  async function keepsMetadata(): Promise<boolean> {
    await host.whenLoaded()
    return !services.has("Session") || Boolean(services.get("Session").setMetadata)
  }

  async function toInfo(session: Session): Promise<SessionInfo> {
    const metadata = session.metadata ?? ((await metadataStore.get(session.id)) as Session["metadata"])
    return { ...toV2Session({ ...session, metadata }), ...selections.get(session.id) }
  }

  /** A classic session does not record its runs, and MiMo's has no totals either. Its messages tell of both. */
  async function get({ sessionID: id }: InSession): Promise<SessionInfo> {
    const session = await host.call<Session>((client) => client.session.get({ path: { id } }))
    const history = await host.readMessages(id, session.tokens ? RECENT_MESSAGES : undefined)
    const run = describeLastRun(history, await isBusy(id))
    const info = await toInfo({ ...sumUsage(history), ...session })
    return { ...run, ...defined(info), time: { ...run.time, ...info.time } }
  }

  return {
    get,
    async move({ sessionID, directory }) {
      await host.whenLoaded()
      if (!services.has("ControlPlaneMoveSession")) refuse("session.move", `${plugin.host.name} cannot move a session`)
      await host.route("POST", "/experimental/control-plane/move-session", {
        body: { sessionID, destination: { directory } },
      })
      const subpath = relative(input.worktree, directory)
      announce("session.moved", { sessionID, location: { directory }, projectID: input.project.id, subpath })
    },
    async list(given = {}) {
      const resumed = given.cursor ? JSON.parse(Buffer.from(given.cursor, "base64url").toString()) : {}
      const query: Query = { ...resumed, ...given, cursor: undefined }
      const { parentID, directory, search = "", order, limit = DEFAULT_PAGE, offset = 0 } = query
      const all = await host.call<Session[]>((client) =>
        parentID
          ? client.session.children({ path: { id: parentID } })
          : client.session.list({ query: { limit: ALL } as object }),
      )
      const matches = all
        .filter((session) => parentID !== null || !session.parentID)
        .filter((session) => !directory || session.directory === directory)
        .filter((session) => session.title.toLowerCase().includes(search.toLowerCase()))
        .sort((one, other) => (other.time.updated - one.time.updated) * (order === "asc" ? -1 : 1))
      const end = offset + limit
      const next = Buffer.from(JSON.stringify({ ...query, offset: end })).toString("base64url")
      return {
        data: await Promise.all(matches.slice(offset, end).map(toInfo)),
        cursor: end < matches.length ? { next } : {},
      }
    },
    async create({ parentID, title, metadata, permissions, agent, model, location } = {}) {
      const body = {
        parentID: parentID ?? undefined,
        title: title ?? undefined,
        metadata,
        permission: permissions?.map(toClassicRule),
      }
      const session = await host.call<Session>((client) => client.session.create({ body, query: { ...location } }))
      if (metadata && !session.metadata) await metadataStore.set(session.id, metadata)
      if (agent || model) selections.set(session.id, { ...(agent && { agent }), ...(model && { model }) })
      return toInfo(session)
    },
    async update({ sessionID: id, title, metadata, permissions }) {
      const isOurs = metadata && !(await keepsMetadata())
      const body = { title, metadata: isOurs ? undefined : metadata, permission: permissions?.map(toClassicRule) }
      await host.call((client) => client.session.update({ path: { id }, body }))
      if (!isOurs) return
      await metadataStore.set(id, metadata)
      announce("session.metadata.updated", { sessionID: id, metadata })
    },
    async remove({ sessionID: id }) {
      await host.call((client) => client.session.delete({ path: { id } }))
      await metadataStore.remove(id)
    },
    async interrupt({ sessionID: id }) {
      const interrupted = await isBusy(id)
      await host.call((client) => client.session.abort({ path: { id } }))
      return { interrupted }
    },
    context: async ({ sessionID: id }) => toV2Context(await host.readMessages(id), names, await isBusy(id)),
  }
}
