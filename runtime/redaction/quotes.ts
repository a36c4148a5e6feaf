// A side request, such as the one for a title, quotes the conversation as it is stored. It gets the edits that the
// plugin has made already. A transform may keep state, so it is called again only for text that no step sends.

import { randomUUID } from "node:crypto"
import { traceSwallowed } from "../report/trace.ts"
import { type Fields, fields, isRecord } from "../util/plain.ts"
import { REMOVED, squeeze } from "./cuts.ts"
import { type EditLog, type LoggedMessage, listTexts, type Redactor } from "./edit-log.ts"

/** A plugin's `experimental.chat.messages.transform`, and the sessions that it runs on. */
export interface Transformer<Message extends LoggedMessage = LoggedMessage> {
  log: EditLog
  /** The stored messages since the last compaction. With `limit`, the latest few are enough. */
  read(sessionID: string, limit?: number): Promise<Message[]>
  /** Runs the transform, and records it in the log. */
  transform(messages: Message[]): Promise<unknown>
}

/** How long a side request waits for the step that answers a prompt, which may first have to start MCP servers. */
export const PROMPT_TIMEOUT_MS = 30_000
/** How long it waits for the step after a tool call, which comes at once or not at all. */
const RESULT_TIMEOUT_MS = 1_000
const LATEST_MESSAGES = 4
/** A request quotes a part if it holds this much of its start. */
const OPENING_LENGTH = 24

/** The keys under which the AI SDK and the providers' protocols hold what was said. */
const TEXT_KEYS = new Set(["text", "content", "output", "value", "arguments"])
/** The keys of a tool call's arguments, in which every string counts. */
const ARGUMENT_KEYS = new Set(["input", "args"])
const UNQUOTED_KEYS = new Set(["system", "systemInstruction", "tools", "providerOptions"])

/** A copy of a request's messages, or of its whole body, with the plugin's edits. System prompts are left alone. */
export function redactMessages<Value>(value: Value, redactor: Redactor): Value {
  function visit(item: unknown, isText: boolean, inArguments: boolean): unknown {
    if (typeof item === "string") return isText || inArguments ? redactor.text(item) : item
    if (Array.isArray(item)) return item.map((each) => visit(each, isText, inArguments))
    if (!isRecord(item) || item instanceof URL || item instanceof ArrayBuffer || ArrayBuffer.isView(item)) return item
    if (!inArguments) {
      if (item.role === "system" || item.role === "developer") return item
      const file = item.data ?? item.image ?? fields(item.source).data ?? fields(item.image_url).url
      if (typeof file === "string" && redactor.removesFile(file)) return { type: "text", text: REMOVED }
    }
    const members = Object.entries(item).map(([key, member]) => {
      if (!inArguments && UNQUOTED_KEYS.has(key)) return [key, member]
      return [key, visit(member, TEXT_KEYS.has(key), inArguments || (ARGUMENT_KEYS.has(key) && isRecord(member)))]
    })
    return Object.fromEntries(members)
  }
  return visit(value, false, false) as Value
}

/** The texts that `redactMessages` would look at. */
export function listQuotes(value: unknown): string[] {
  const quotes: string[] = []
  redactMessages(value, { text: (quote) => String(quotes.push(quote)), removesFile: () => false })
  return quotes
}

/** Makes sure that the transform has seen the session's prompts and tool results: with `quotes`, those among them. */
export async function catchUp(
  { log, read, transform }: Transformer,
  sessionID: string,
  quotes?: string[],
): Promise<void> {
  const latest = await read(sessionID, log.hasTransformed(sessionID) ? LATEST_MESSAGES : undefined)
  // What the model wrote itself, it wrote from a conversation that had been transformed.
  const unseen = latest
    .flatMap(({ info, parts }) => parts.filter(({ type }) => info.role === "user" || type === "tool"))
    .filter(({ id }) => !log.hasTransformed(sessionID, id))
  const quoted = unseen.length && quotes ? squeeze(quotes.join("")) : undefined
  const due = unseen.filter((part) => {
    const opening = squeeze(listTexts(part)[0] ?? "").slice(0, OPENING_LENGTH)
    return opening && (quoted?.includes(opening) ?? true)
  })
  const timeout = latest.at(-1)?.info.role === "user" ? PROMPT_TIMEOUT_MS : RESULT_TIMEOUT_MS
  if (await log.until(sessionID, () => due.every(({ id }) => log.hasTransformed(sessionID, id)), timeout)) return
  await transform(await read(sessionID))
}

/**
 * Edits for text that belongs to no session, such as a prompt that Kilo is asked to improve. The transform sees it as
 * the first prompt of a new session, so what it keeps for the real ones is not touched.
 */
export async function createDraftRedactor(
  { log, transform }: Transformer,
  quotes: string[],
  model: Fields,
): Promise<Redactor> {
  const [sessionID, id] = ["ses", "msg"].map((prefix) => `${prefix}_${randomUUID()}`) as [string, string]
  const info = { id, sessionID, role: "user", agent: "title", model, time: { created: Date.now() } }
  const parts = quotes.map((text, at) => ({ id: `prt_${id}${at}`, sessionID, messageID: id, type: "text", text }))
  await transform([{ info, parts }]).catch((error: unknown) => {
    // A plugin that refuses the text stops the request. One that trips over a session which the host lacks does not.
    if (!(error instanceof TypeError)) throw error
    traceSwallowed("transforming a text that belongs to no session", error)
  })
  return log.cutter(sessionID)
}
