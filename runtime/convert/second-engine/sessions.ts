// A session as the routes under /api of OpenCode 1.x give it. They belong to a second engine, the forerunner of 2.x.

import type * as V2 from "@opencode/client"
import type * as Classic from "@opencode-ai/sdk/v2"
import type { PermissionRequest, StoredMessage, StoredToolCall } from "../../opencode2/context.ts"
import type { Fields } from "../../util/plain.ts"
import { readStoredPrompt } from "../messages.ts"
import type { ClassicNames } from "../parts.ts"
import { toClassicPermissionRequest } from "../permissions.ts"

export function toEarlyRevert({ files = [], ...revert }: V2.SessionRevert): Classic.RevertState {
  const diff = files
    .map(({ patch }) => patch)
    .join("")
    .trim()
  return { ...revert, diff, files: files.map(({ file, more: _more, ...change }) => ({ path: file, ...change })) }
}

export function toEarlyPermission(request: PermissionRequest): Classic.PermissionV2Request {
  const { id, sessionID, resources, save, metadata } = request
  const { permission: action, tool } = toClassicPermissionRequest(request)
  return { id, sessionID, action, resources, save, metadata, source: tool && { type: "tool", ...tool } }
}

/** The kinds that 1.x lacks, such as the end of a turn, are left out. */
export function toEarlyMessage(names: ClassicNames, sessionID: string, item: StoredMessage): Fields[] {
  const { ocp: _ours, ...metadata } = item.metadata ?? {}
  const head = { id: item.id, type: item.type, time: item.time, ...(Object.keys(metadata).length && { metadata }) }
  switch (item.type) {
    case "agent-switched":
      return [{ ...head, agent: item.agent }]
    case "model-switched":
      return [{ ...head, model: item.model }]
    case "user":
      return [{ ...head, ...toEarlyPrompt(item) }]
    case "synthetic":
      return [{ ...head, sessionID, text: item.text }]
    case "system":
      return [{ ...head, text: item.text }]
    case "shell":
      return [{ ...head, callID: item.shellID, command: item.command, output: item.output?.output ?? "" }]
    case "compaction":
      return item.status === "completed" ? [{ ...head, reason: item.reason, summary: item.summary, recent: "" }] : []
    case "assistant": {
      const {
        agent,
        model,
        snapshot,
        finish,
        cost,
        tokens,
        error,
        time: { created, completed },
      } = item
      const counts = { text: 0, reasoning: 0 }
      const content = item.content.map((each) =>
        each.type === "tool"
          ? toEarlyCall(names, each)
          : { type: each.type, id: `${each.type}-${counts[each.type]++}`, text: each.text },
      )
      const step = { agent, model, content, snapshot, finish, cost, tokens, error: error && toEarlyError(error) }
      return [{ ...head, time: { created, completed }, ...step }]
    }
    default:
      return []
  }
}

function toEarlyCall(names: ClassicNames, { id, name, state, time }: StoredToolCall): Fields {
  const call = { type: "tool", id, name: names.classicName(name), time }
  if (state.status === "streaming") return { ...call, state: { status: "pending", input: state.input } }
  const { status, metadata: structured = {} } = state
  const content = ("content" in state && state.content) || []
  const error = state.status === "error" ? toEarlyError(state.error) : undefined
  return { ...call, state: { status, input: state.input, content, structured, error } }
}

export function toEarlyError({ message }: V2.SessionStructuredError): Classic.SessionErrorUnknown {
  return { type: "unknown", message }
}

export function toEarlyPrompt(stored: Parameters<typeof readStoredPrompt>[0]): Fields {
  const { text, files = [], agents = [] } = readStoredPrompt(stored)
  const attached = stored.files?.map(({ mime, name }, at) => ({ uri: files[at]?.uri, mime, name }))
  return { text, files: attached?.length ? attached : undefined, agents: agents.length ? agents : undefined }
}
