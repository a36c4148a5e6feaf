// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The host writes some tool results into the text of a message, where OpenCode 1.x has a tool part. A plugin
// that edits only tool parts would miss them, so it is shown them as tool parts too.
// To see it without OCP: run a command of your own in the TUI. The `context` hook finds its output in a user's text.

import type { Message, Part } from "@opencode-ai/sdk/v2"
import { type ClassicMessage, createAssistantInfo } from "../../../convert/messages.ts"
import { toV2ModelRef } from "../../../convert/models.ts"
import { createPart } from "../../../convert/parts.ts"
import { applyCuts, findCuts } from "../../../redaction/cuts.ts"
import { listTexts } from "../../../redaction/edit-log.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { type Fields, parseRecord } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

interface Call {
  tool: string
  input: Fields
  output: string
}

/** A command that the user ran, or that ran in the background. */
const SHELLS = [
  /^(?:The following shell command[^<]*)?<shell id="[^"]*" state="\w+" command="(.*?)">\n(.*)\n<\/shell>/s,
  /^The following shell command was executed by the user:\n\nCommand:\n(.*?)\n\nOutput:\n(.*)/s,
]
/** A compaction keeps the latest turns as a transcript after its summary. */
const TRANSCRIPT = "\n<recent-context>\n"
const TRANSCRIBED_CALL =
  /^\[Assistant tool call\]: ([\w.-]+)\((\{[^\n]*\})\)\n\[Tool result\]: (.*?)(?=\n+\[(?:User|Assistant|Assistant tool call|Synthetic context|Shell)\]: |\n<\/recent-context>)/gms

/**
 * Adds an assistant message with those calls beside each such message. `restore` takes them out of the edited history
 * again, and removes from each text what the plugin removed from its calls.
 */
export function showEmbeddedCalls(adapter: AdapterContext, history: ClassicMessage[]) {
  const added: { holder: string; id: string; before: Map<string, string[]> }[] = []
  const messages = history.flatMap((message) => {
    const { info, parts } = message
    // A prompt's `summary` is that of its changes to files.
    const isSummary = info.summary === true
    const text = info.role === "user" || isSummary ? parts.find((part) => part.type === "text")?.text : undefined
    const calls =
      typeof text === "string" ? (isSummary ? findTranscribedCalls(adapter, text) : findShellCalls(text)) : []
    if (!calls.length) return message
    const shown = createCallsMessage(adapter, info, calls)
    const before = new Map(shown.parts.map((each) => [each.id, listTexts(each)]))
    added.push({ holder: info.id, id: shown.info.id, before })
    // Plugins add to the last message, which has to stay a real one.
    return isSummary ? [message, shown] : [shown, message]
  })

  function restore(edited: ClassicMessage[]): ClassicMessage[] {
    for (const { holder, id, before } of added) {
      const toParts = (messageID: string): Part[] => edited.find(({ info }) => info.id === messageID)?.parts ?? []
      const cuts = [...before].flatMap(([partID, texts]) => {
        const after = listTexts(toParts(id).find((each) => each.id === partID) ?? {})
        return texts.flatMap((text, at) => findCuts(text, after[at] ?? ""))
      })
      for (const each of toParts(holder)) {
        if (each.type !== "text" || typeof each.text !== "string") continue
        const start = Math.max(0, each.text.indexOf(TRANSCRIPT))
        each.text = each.text.slice(0, start) + applyCuts(each.text.slice(start), cuts)
      }
    }
    return added.length ? edited.filter(({ info }) => !added.some(({ id }) => id === info.id)) : edited
  }
  return { messages, restore }
}

function findShellCalls(text: string): Call[] {
  const [, command, output] = SHELLS.map((pattern) => pattern.exec(text)).find(Boolean) ?? []
  return output ? [{ tool: CLASSIC_TOOLS.shell, input: { command }, output }] : []
}

function findTranscribedCalls({ toolNames }: AdapterContext, summary: string): Call[] {
  return [...summary.matchAll(TRANSCRIBED_CALL)].map(([, name = "", json = "", output = ""]) => ({
    tool: toolNames.classicName(name),
    // The transcript is plain text, so a result may hold a line that only looks like a call.
    input: toolNames.classicArgs(name, parseRecord(json)),
    output,
  }))
}

function createCallsMessage(adapter: AdapterContext, holder: Message, calls: Call[]): ClassicMessage {
  const created = holder.time.created
  const model = toV2ModelRef(holder.role === "user" ? holder.model : holder)
  const step = { id: `${holder.id}_calls`, time: { created, completed: created }, agent: holder.agent, model }
  const info = createAssistantInfo(adapter, holder.sessionID, holder.id, { ...step, finish: "tool-calls" })
  const time = { start: created, end: created }
  const parts = calls.map(({ tool, input, output }, at) => {
    const state = { status: "completed" as const, input, output, title: "", metadata: {}, time }
    return createPart(info, "tool", at, { callID: `${info.id}${at}`, tool, state })
  })
  return { info, parts }
}
