import type { Hooks } from "@opencode-ai/plugin"
import type { Context, Editor } from "../../../opencode2/context.ts"
import { editRequest, editSystem } from "../../../redaction/model-requests.ts"
import { text } from "../../../util/plain.ts"
import { createStorage, hasStorage } from "../client/storage.ts"
import type { AdapterContext } from "../context.ts"
import { createTaggedError } from "../shapes/errors.ts"

type Source = Parameters<Editor<"reference">["add"]>[1] & { description?: string; hidden?: boolean }
type Entries = Context["session"]["instructions"]["entry"]
type References = Awaited<ReturnType<Context["reference"]["list"]>>["data"]

/** What plugins put before the model besides its prompt: a session's instruction entries, and the project's references. */
export interface Guidance {
  instructions: { entry: Entries }
  reference: Pick<Context["reference"], "list">
  /** Call it when `setup` has returned. */
  start(): void
}

const KEY = /^[a-z0-9][a-z0-9._-]*$/
const MAX_BYTES = 262_144
/** As on 2.x, the entries belong to the session, and all plugins see them. */
const STORE = ["instructions", "session"] as const

export function createGuidance(adapter: AdapterContext): Guidance {
  const { plugin, registry, host, services, report, located } = adapter
  const storage = createStorage(plugin.host, ...STORE)
  const checkSession = (id: string): Promise<unknown> => host.call((client) => client.session.get({ path: { id } }))

  async function listEntries(sessionID: string): ReturnType<Entries["list"]> {
    const prefix = `${sessionID}/`
    const { entries } = await storage.scan({ prefix, limit: Infinity })
    return entries.map(({ key, value }) => ({ key: key.slice(prefix.length), value }))
  }

  function listReferences(): References {
    const sources = new Map<string, Source>()
    adapter.replayAll("reference", {
      add: (name, source) => void sources.set(name, source),
      remove: (name) => void sources.delete(name),
      list: () => [...sources],
      get: (name) => sources.get(name),
    })
    return [...sources].flatMap(([name, { description, hidden, ...source }]) => {
      if (source.type === "local") return { name, path: source.path, description, hidden, source }
      report.problem(`absent:reference ${name}`, `its ${name} reference is a git repository, which is not fetched here`)
      return []
    })
  }

  async function describe(sessionID: string): Promise<string[]> {
    const folders = listReferences().flatMap(({ name, path, description }) =>
      description ? `- ${name}, in ${path}: ${description}` : [],
    )
    const entries = (await listEntries(sessionID)).map(
      ({ key, value }) => `<context key="${key}">\n${text(value) ?? JSON.stringify(value, null, 2)}\n</context>`,
    )
    return [...(folders.length ? [["Consult these folders where they help:", ...folders].join("\n")] : []), ...entries]
  }

  /** An entry can be put at any time, and a classic host takes no hook after start. So OCP stands in for `chat.headers`. */
  function show(): void {
    const loss = "its instructions and references reach no model"
    services.intercept({ key: "guidance", name: "Plugin", method: "trigger", loss }, (args, next) => {
      const [hook, request, output] = args as [string, ...Parameters<NonNullable<Hooks["chat.headers"]>>]
      if (hook === "chat.headers" && request.agent !== "title" && services.isCaller()) {
        editRequest(output, async (sent) => {
          const added = await describe(request.sessionID)
          // Some providers take only one system message.
          if (added.length)
            await editSystem(sent, async (system) => [
              ...system.slice(0, -1),
              [...system.slice(-1), ...added].join("\n\n"),
            ])
        })
      }
      return next(args)
    })
  }

  async function toKey({ sessionID, key }: { sessionID: string; key: string }): Promise<string> {
    if (!KEY.test(key)) throw createTaggedError("SchemaError", `An instruction's key must match ${KEY.source}.`)
    await checkSession(sessionID)
    return `${sessionID}/${key}`
  }

  registry.onReload("reference", () => registry.has("reference") && listReferences().length && show())
  return {
    start: () => void (hasStorage(plugin.host, ...STORE) && show()),
    reference: { list: async () => located(listReferences()) },
    instructions: {
      entry: {
        list: ({ sessionID }) => checkSession(sessionID).then(() => listEntries(sessionID)),
        async put(entry) {
          const size = { actualBytes: Buffer.byteLength(JSON.stringify(entry.value)), maxBytes: MAX_BYTES }
          if (size.actualBytes > MAX_BYTES) {
            throw createTaggedError(
              "InstructionEntryValueTooLargeError",
              `An instruction may have ${MAX_BYTES} bytes.`,
              size,
            )
          }
          const key = await toKey(entry)
          show()
          await storage.set(key, entry.value)
        },
        remove: async (entry) => storage.remove(await toKey(entry)),
      },
    },
  }
}
