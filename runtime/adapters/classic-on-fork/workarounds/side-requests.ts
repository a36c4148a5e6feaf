// Host: Kilo 7.7.2 to 7.7.9 and MiMo Code 0.1.15 (quirk `sideRequestsSkipTransform`)
// Behaviour: Beside the steps of a conversation, these hosts ask models for titles, suggestions, memory and more. Those
// requests quote the stored conversation and pass no hook that could edit them, so the plugin's edits are applied to
// them here.
// To see it without OCP: remove a word in `experimental.chat.messages.transform`, and use it in a first prompt. The
// request for the title has the word.

import { reportPatch } from "../../../process/self-check.ts"
import { EditLog, type LoggedMessage, listTexts, type Redactor } from "../../../redaction/edit-log.ts"
import {
  countToolCalls,
  editRequest,
  editSystem,
  editUnhookedRequests,
  isUnhookedTitle,
  type SdkRequest,
  titledSession,
  toClassicModel,
} from "../../../redaction/model-requests.ts"
import { redactPriorSummary } from "../../../redaction/prior-summary.ts"
import {
  catchUp,
  createDraftRedactor,
  listQuotes,
  PROMPT_TIMEOUT_MS,
  redactMessages,
  type Transformer,
} from "../../../redaction/quotes.ts"
import { editRequestBodies, isFetchBypassed } from "../../../redaction/request-bodies.ts"
import { ANSWERED } from "../../../redaction/self-check.ts"
import { refill } from "../../../util/in-place.ts"
import { type Fields, fields, list } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { type AdapterContext, type Hook, type HookTable, TRANSFORM } from "../context.ts"
import { backgroundResultsEditor } from "./results.ts"

/** Hooks that edit a prompt before it is stored. MiMo asks for the title of a command before they run. */
const PROMPT_HOOKS = ["chat.message", "command.execute.before"]
/** How the system prompts begin of MiMo's suggestion for the next prompt, and of Kilo's improvement of a draft. */
const SUGGESTION = "You predict the single most likely next message"
const DRAFT = "You rewrite draft user prompts"
const MEMORY = /^```kilo-memory-v1 .*?^```$/ms
/** What Kilo has stored of earlier sessions, in a request that writes its project memory. */
const STORED_MEMORY =
  /^## (?:existing_memory|previous_digest)\n.*?(?=^## (?:latest_assistant|max_characters)$|$(?!.))/ms
/** How Kilo's second try at a compaction begins, when the provider has refused the first as too large. */
const SECOND_TRY = "The previous compaction request exceeded"
/** After a rebuild from a checkpoint, MiMo lists the latest tool calls, with their arguments and errors. */
const ACTIVITY = /(?<=^# Recent activity\n).*/ms
/** A request that names no session is taken to quote one of the latest few, if that was active this recently. */
const RECENT = { sessions: 6, ms: 15 * 60_000 }

/** `hooks` speak the host's names. Returns those to put in their place. */
export function sideRequestHooks(hooks: HookTable, adapter: AdapterContext): HookTable {
  if (![TRANSFORM, "tool.execute.after", ...PROMPT_HOOKS].some((name) => hooks[name])) return {}
  const { client, directory } = adapter.input
  const own = hooks[TRANSFORM]
  const log = new EditLog()
  const editBackgroundResults = backgroundResultsEditor(hooks, adapter, log)
  /** The sessions of this project that have had a prompt, and whether it has been stored yet. */
  const prompted = new Recent<string, boolean>(256)
  /** The sessions that have had a step, and the count of tool calls at the latest. A new prompt makes that unknown. */
  const stepped = new Recent<string, number | undefined>(256)
  const memories = new Recent<string, Fields[]>(16)
  /** By session and actor: the first text of each MiMo subagent's own messages. */
  const openings = new Recent<string, string>(256)
  /** A draft must name a model, and a request's body has no provider. */
  let latestModel: Fields | undefined

  const transform: Hook = async (input, output) => {
    const messages = output.messages as LoggedMessage[]
    await editBackgroundResults(messages)
    noteOpening(messages)
    if (!own) return
    const runHook = (): Promise<unknown> => own(input, output)
    await log.record("history", () => messages, runHook)
    redactSummaries(messages, log)
    redactActivity(messages, log)
  }
  const transformer: Transformer = { log, read: readMessages, transform: (messages) => transform({}, { messages }) }

  async function readMessages(id: string, limit?: number): Promise<LoggedMessage[]> {
    const { data = [] } = await client.session.messages({ path: { id }, query: { limit } })
    const compaction = data.findLastIndex(({ parts }) => parts.some(({ type }) => type === "compaction"))
    return data.slice(Math.max(0, compaction))
  }

  function noteOpening([first]: LoggedMessage[]): void {
    const { sessionID, agentID = "main" } = fields(first?.info)
    const opening = agentID !== "main" && first?.parts.flatMap(listTexts).find(Boolean)
    if (opening) openings.set(`${sessionID} ${agentID}`, opening)
  }

  /** The plugin's edits of every session, once it has seen all that `original` quotes from these. */
  async function createRedactor(original: unknown, sessions: string[]): Promise<Redactor> {
    if (own) for (const id of sessions) await catchUp(transformer, id, listQuotes(original))
    const { text, removesFile } = log.redactor()
    return { text: (quote) => text(quote).replace(ACTIVITY, text), removesFile }
  }
  const recentSessions = (): string[] => log.usedSince(Date.now() - RECENT.ms).slice(-RECENT.sessions)

  async function redactTitle({ messages }: SdkRequest, original: Fields[], sessionID: string): Promise<void> {
    await log.until(sessionID, () => prompted.get(sessionID) !== false, PROMPT_TIMEOUT_MS)
    // MiMo quotes the arguments of a command, and stores them inside its template.
    const isTransformed = (): boolean => !own || log.hasTransformed(sessionID)
    if (!(await log.until(sessionID, isTransformed, PROMPT_TIMEOUT_MS))) {
      await transformer.transform(await readMessages(sessionID))
    }
    // Kilo asks when the turn has ended, and `kilo run` then exits. There is no time to read the session without need.
    if (own && stepped.get(sessionID) !== countToolCalls()) await catchUp(transformer, sessionID, listQuotes(original))
    refill(messages, redactMessages(messages, log.redactor(sessionID)))
  }

  /** Edits `messages` in place. They may hold text that the plugin has seen in no session. */
  async function redactDraft(messages: Fields[], request: SdkRequest): Promise<Fields[]> {
    refill(messages, redactMessages(messages, log.redactor()))
    if (!own) return messages
    const redactor = await createDraftRedactor(transformer, listQuotes(messages), toClassicModel(request))
    return refill(messages, redactMessages(messages, redactor))
  }

  /** A MiMo subagent with the context `full`, as the checkpoint writer is, gets its parent's messages before its own. */
  async function redactInherited({ messages }: SdkRequest, original: Fields[], opening: string): Promise<void> {
    const start = opening.slice(0, 200)
    const first = messages.findLastIndex((each) => each.role === "user" && listQuotes(each).join("").includes(start))
    const inherited = messages.slice(0, Math.max(0, first))
    if (inherited.every(({ role }) => role === "system")) return
    messages.splice(0, inherited.length, ...redactMessages(inherited, await createRedactor(original, recentSessions())))
  }

  /** Kilo's project memory holds excerpts of earlier sessions, which it adds to the system prompt. */
  async function redactMemory(request: SdkRequest): Promise<void> {
    await editSystem(request, async (system) => {
      const [block] = MEMORY.exec(system.join("\n")) ?? []
      if (!block) return system
      if (!memories.has(block)) memories.set(block, await redactDraft([{ content: block }], request))
      return system.map((text) => text.replace(block, () => String(memories.get(block)?.[0]?.content)))
    })
  }

  /** Kilo transforms the turns for a compaction, but sends them as stored when it tries again or in chunks. */
  async function redactCompaction(request: SdkRequest, original: Fields[], sessionID: string): Promise<void> {
    const { messages } = request
    await redactPriorSummary(transformer, client, sessionID, request, original)
    const [first, ...others] = listQuotes(original)
    const isAsStored = others.length || first?.startsWith(SECOND_TRY)
    if (isAsStored) refill(messages, redactMessages(messages, log.redactor(sessionID)))
  }

  async function redactHooked(
    request: SdkRequest,
    original: Fields[],
    { sessionID, agent, message }: Fields,
  ): Promise<void> {
    const { messages } = request
    const id = String(sessionID)
    latestModel = toClassicModel(request)
    const opening = openings.get(`${id} ${fields(message).agentID}`)
    if (opening) return redactInherited(request, original, opening)
    if (agent === "title" && titledSession(id) !== id) return redactTitle(request, original, titledSession(id))
    if (own && agent === "compaction" && stepped.has(id)) return redactCompaction(request, original, id)
    if (stepped.has(id)) return redactMemory(request)
    // Kilo makes up a session for the handover from a plan, and for the names of commits, branches and worktrees.
    if (!messages.some(({ role }) => role === "assistant")) return void (await redactDraft(messages, request))
    refill(messages, redactMessages(messages, await createRedactor(original, recentSessions())))
  }

  async function redactUnhooked(request: SdkRequest, original: Fields[]): Promise<void> {
    const { messages, metadata, system } = request
    if (isUnhookedTitle(request)) {
      if (!metadata?.sessionId) return void (await redactDraft(messages, request))
      if (prompted.has(String(metadata.sessionId))) await redactTitle(request, original, String(metadata.sessionId))
    } else if (String(system).startsWith(DRAFT)) await redactDraft(messages, request)
    else if (String(system).startsWith(SUGGESTION)) {
      // A client may ask for one before any turn has run in this process.
      const stored = async () => list((await client.session.list()).data).slice(0, RECENT.sessions)
      const sessions = log.usedSince(0).length ? recentSessions() : (await stored()).map(({ id }) => String(id))
      refill(messages, redactMessages(messages, await createRedactor(original, sessions)))
    }
  }

  async function redactBody(body: Fields, original: Fields): Promise<Fields> {
    const edited = redactMessages(body, await createRedactor(original, recentSessions()))
    const stored = listQuotes(edited).flatMap((quote) => STORED_MEMORY.exec(quote) ?? [])
    if (!own || !stored.length || !latestModel) return edited
    return redactMessages(edited, await createDraftRedactor(transformer, stored, latestModel))
  }

  const plugins = adapter.common("classic.side-requests.1", () => ({ count: 0 }))
  const key = `${directory} ${plugins.count++}`
  editUnhookedRequests(key, redactUnhooked)
  editRequestBodies(key, redactBody)

  const promptHook =
    (name: string): Hook =>
    async (input, output) => {
      const sessionID = String(input.sessionID)
      const read = (): LoggedMessage[] => [{ info: { id: "", sessionID, role: "user" }, parts: list(output.parts) }]
      if (!prompted.has(sessionID)) prompted.set(sessionID, false)
      if (stepped.has(sessionID)) stepped.set(sessionID, undefined)
      await log.record("prompt", read, async () => {
        await hooks[name]?.(input, output)
        if (name === "chat.message") prompted.set(sessionID, true)
      })
    }
  return {
    ...Object.fromEntries(PROMPT_HOOKS.map((name) => [name, promptHook(name)])),
    async [TRANSFORM](input, output) {
      const sessionID = (output.messages as LoggedMessage[])[0]?.info.sessionID
      if (sessionID) stepped.set(sessionID, countToolCalls())
      await transform(input, output)
    },
    async "chat.headers"(input, output) {
      await hooks["chat.headers"]?.(input, output)
      editRequest(output, (request, original) => redactHooked(request, original, input))
    },
    async [ANSWERED](input, output) {
      if (isFetchBypassed() && log.hasCuts()) {
        reportPatch(adapter.plugin.report, "fetch", "text that it removes may reach the host's memory or goal checks")
      }
      await hooks[ANSWERED]?.(input, output)
    },
  }
}

/** MiMo sends a copy of a compaction's summary that it keeps in the compaction part, not the message that plugins edit. */
function redactSummaries(messages: LoggedMessage[], log: EditLog): void {
  for (const { info, parts } of messages) {
    for (const { type, projection } of parts) {
      if (type !== "compaction" || !projection) continue
      const copy = fields(projection)
      const summary = messages.find((each) => each.info.id === copy.summary_message_id)
      const { text } = log.cutter(info.sessionID, summary?.parts.map(({ id }) => id) ?? [])
      for (const key of ["summary", "manifest"]) if (typeof copy[key] === "string") copy[key] = text(copy[key])
    }
  }
}

/** The list is a text, which a plugin that edits tool parts leaves alone. */
function redactActivity(messages: LoggedMessage[], log: EditLog): void {
  const rebuilt = messages.findLast(({ parts }) => parts.some(({ type }) => type === "checkpoint"))
  if (!rebuilt) return
  const { text } = log.cutter(rebuilt.info.sessionID)
  for (const part of rebuilt.parts) {
    if (typeof part.text === "string") part.text = part.text.replace(ACTIVITY, text)
  }
}
