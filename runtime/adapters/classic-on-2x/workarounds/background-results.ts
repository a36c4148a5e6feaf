// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: Shells and subagents that run in the background report in a synthetic message, which passes no tool hook.
// To see it without OCP: replace a word in `execute.after`, and have a background shell print it. The model gets the word.

import type { ModelRequest, StoredMessage } from "../../../opencode2/context.ts"
import { shared } from "../../../process/shared-state.ts"
import { editBackgroundResult, parseBackgroundResult } from "../../../redaction/background-results.ts"
import { type Fields, fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"

/** A compaction keeps the latest turns as a transcript, which holds the reports as they are stored. */
const TRANSCRIBED_REPORT = /(?<=\[Synthetic context\]: )(<(?:shell|subagent) .*?\n<\/(?:shell|subagent)>)/s

/**
 * Passes those reports through `tool.execute.after`, before any transform sees them. The first classic plugin to get a
 * request does it for all, and each report is passed once.
 */
export async function editBackgroundResults(adapter: AdapterContext, request: ModelRequest): Promise<void> {
  const { sessionID, messages } = request
  const done = shared("v2.background-requests.1", () => new WeakSet<ModelRequest>())
  const peers = [...adapter.peers].filter(({ hooks }) => hooks["tool.execute.after"])
  if (!peers.length || done.has(request)) return
  done.add(request)
  const edited = adapter.once(createEditedReports)
  const runHooks = async (input: Fields, output: Fields): Promise<void> => {
    for (const { fire } of peers) await fire("tool.execute.after", input as never, output as never)
  }

  async function edit(report: string): Promise<string> {
    const result = parseBackgroundResult(report)
    if (result && !edited.has(report)) {
      const call = findCall(adapter, await adapter.context.session.context({ sessionID }), result.id)
      edited.set(report, await editBackgroundResult(result, sessionID, runHooks, call))
    }
    return (result && edited.get(report)) ?? report
  }

  for (const [index, message] of messages.entries()) {
    const [first, ...rest] = message.role === "user" ? message.content : []
    if (first?.type !== "text") continue
    let text = ""
    const pieces = first.text.startsWith("<conversation-checkpoint>")
      ? first.text.split(TRANSCRIBED_REPORT)
      : [first.text]
    for (const piece of pieces) text += await edit(piece)
    if (text !== first.text) messages[index] = { ...message, content: [{ ...first, text }, ...rest] }
  }
}

/** By the report as it is stored. A reload makes new adapters, so a plugin that is added then gets the earlier reports too. */
function createEditedReports(): Recent<string, string> {
  return new Recent(1024)
}

/** The call that started this shell or subagent, unless a compaction has taken it. */
function findCall(
  { toolNames }: AdapterContext,
  stored: StoredMessage[],
  id: string,
): { callID: string; args: Fields } | undefined {
  const call = stored
    .flatMap((item) => (item.type === "assistant" ? item.content : []))
    .filter((item) => item.type === "tool")
    .findLast(({ state }) => {
      const { shellID, sessionID } = fields(fields(state).metadata)
      return (shellID ?? sessionID) === id
    })
  return call && { callID: call.id, args: toolNames.classicArgs(call.name, call.state.input) }
}
