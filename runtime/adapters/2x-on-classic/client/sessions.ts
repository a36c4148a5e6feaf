import type { Session } from "@opencode-ai/sdk/v2"
import { toV2Messages } from "../../../convert/messages.ts"
import { toClassicRule } from "../../../convert/permissions.ts"
import { toV2Session } from "../../../convert/sessions.ts"
import type { Context, SessionInfo } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"
import type { Prompts } from "./prompts.ts"

type Sessions = Pick<Context["session"], "list" | "create" | "get" | "update" | "remove" | "interrupt" | "context">
type Query = NonNullable<Parameters<Sessions["list"]>[0]> & { offset?: number }

const DEFAULT_PAGE = 50
/** A classic host lists 100 sessions unless it is asked for more, and has no paging. */
const ALL = 100_000

/** The session methods that read and edit records. */
export function createSessions({ host, names }: AdapterContext, { selections }: Prompts): Sessions {
  const toInfo = (session: Session): SessionInfo => ({ ...toV2Session(session), ...selections.get(session.id) })

  return {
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
      return { data: matches.slice(offset, end).map(toInfo), cursor: end < matches.length ? { next } : {} }
    },
    async create({ parentID, title, metadata, permissions, agent, model, location } = {}) {
      const body = {
        parentID: parentID ?? undefined,
        title: title ?? undefined,
        metadata,
        permission: permissions?.map(toClassicRule),
      }
      const session = await host.call<Session>((client) => client.session.create({ body, query: { ...location } }))
      if (agent || model) selections.set(session.id, { ...(agent && { agent }), ...(model && { model }) })
      return toInfo(session)
    },
    get: async ({ sessionID: id }) => toInfo(await host.call((client) => client.session.get({ path: { id } }))),
    async update({ sessionID: id, title, metadata, permissions }) {
      const body = { title, metadata, permission: permissions?.map(toClassicRule) }
      await host.call((client) => client.session.update({ path: { id }, body }))
    },
    remove: async ({ sessionID: id }) => void (await host.call((client) => client.session.delete({ path: { id } }))),
    interrupt: async ({ sessionID: id }) => ({
      interrupted: await host.call((client) => client.session.abort({ path: { id } })),
    }),
    context: async ({ sessionID }) => toV2Messages(await host.readMessages(sessionID), names),
  }
}
