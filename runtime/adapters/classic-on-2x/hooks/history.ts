import { createAside, readHistory } from "../../../convert/history/as-classic.ts"
import { writeHistory } from "../../../convert/history/from-classic.ts"
import { type ClassicMessage, createUserInfo, toClassicMessages } from "../../../convert/messages.ts"
import { createPart } from "../../../convert/parts.ts"
import type { AgentRequest, ModelRequest } from "../../../opencode2/context.ts"
import { EditLog } from "../../../redaction/edit-log.ts"
import { catchUp, listQuotes, redactMessages, type Transformer } from "../../../redaction/quotes.ts"
import type { AdapterContext } from "../context.ts"
import { expandAdditions } from "../shapes/additions.ts"
import { addSummaries } from "../shapes/diffs.ts"
import { getNotes } from "../shapes/notes.ts"
import { readSelection } from "../shapes/sessions.ts"
import { editBackgroundResults } from "../workarounds/background-results.ts"
import { showEmbeddedCalls } from "../workarounds/embedded-calls.ts"
import { createMediaMaker } from "../workarounds/request-media.ts"

/** Serves `experimental.chat.messages.transform` for every kind of request. */
export async function serveHistory(adapter: AdapterContext): Promise<void> {
  const { session } = adapter.context
  const log = new EditLog()

  async function transform(messages: ClassicMessage[]): Promise<ClassicMessage[]> {
    const output = { messages }
    await log.record(
      "history",
      () => output.messages,
      () => adapter.fire("experimental.chat.messages.transform", {}, output),
    )
    return output.messages
  }

  async function read(sessionID: string): Promise<ClassicMessage[]> {
    const stored = await session.context({ sessionID })
    return toClassicMessages(adapter, sessionID, stored, await readSelection(adapter, sessionID))
  }

  async function transformRequest(request: AgentRequest): Promise<void> {
    expandAdditions(request)
    await editBackgroundResults(adapter, request)
    const history = readHistory(adapter, request, await session.context({ sessionID: request.sessionID }))
    const { messages, restore } = showEmbeddedCalls(adapter, await addSummaries(adapter, history.messages))
    const edited = restore(await transform(messages))
    const hasFiles = edited.some(({ parts }) => parts.some(({ type }) => type === "file"))
    const toMedia = hasFiles ? await createMediaMaker(request) : undefined
    request.messages = writeHistory(adapter.toolNames, history, edited, (file) => {
      const media = toMedia?.(file)
      if (!media)
        adapter.plugin.report.problem("history-file", "a file that it adds to the history does not reach the model")
      return media
    })
  }

  await session.hook("context", transformRequest)
  await session.hook("generate", (request) => {
    // A plugin's own prompt for a summary is no part of the history.
    const { summaryPrompt } = getNotes(adapter, request.sessionID)
    const [last] = request.messages.at(-1)?.content ?? []
    if (last?.type === "text" && last.text === summaryPrompt) request.messages.splice(-1, 1, createAside(last.text))
    return transformRequest(request)
  })
  // With a result, the request is not sent.
  await session.hook("compaction", (request) => request.result ?? transformRequest(request))
  await session.hook("title", (request) => redactTitle({ log, read, transform }, request))
}

/**
 * The host asks for a title while the first step is prepared, and quotes the prompt as it is stored. As on OpenCode 1.x,
 * the title gets what that step's transform has left, so the plugin is not called for it.
 */
async function redactTitle(transformer: Transformer<ClassicMessage>, request: ModelRequest): Promise<void> {
  const { sessionID, model } = request
  const { log, read, transform } = transformer
  const history = await read(sessionID)
  if (history.some(({ info }) => info.summary === true)) {
    // Every title quotes the session's first prompt, which the compaction has taken out of the history.
    const info = createUserInfo(sessionID, "msg_title", Date.now(), { agent: "title", model })
    const parts = listQuotes(request.messages).map((text, at) => createPart(info, "text", at, { text }))
    await transform([...history, { info, parts }])
  } else await catchUp(transformer, sessionID)
  request.messages = redactMessages(request.messages, log.cutter(sessionID))
}
