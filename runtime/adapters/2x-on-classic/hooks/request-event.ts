import type { Hooks } from "@opencode-ai/plugin"
import type { UserMessage } from "@opencode-ai/sdk/v2"
import { applyRequestMessages, toRequestMessages } from "../../../convert/history/as-2x.ts"
import type { ClassicMessage } from "../../../convert/messages.ts"
import { toV2ModelRef } from "../../../convert/models.ts"
import { GENERATION_KEYS } from "../../../convert/names.ts"
import type { AgentRequest, RequestMessage, SessionHooks } from "../../../opencode2/context.ts"
import { refill } from "../../../util/in-place.ts"
import type { Fields } from "../../../util/plain.ts"
import type { Names } from "../shapes/names.ts"

/** The host's tools as far as they have been seen, by classic name. */
export type Definitions = Map<string, { description: string; input?: Fields }>

export interface Request {
  user: UserMessage
  history: ClassicMessage[]
  system: AgentRequest["system"]
  /** The host's limit for the answer. */
  maxTokens?: number
}

/** A `context` or `compaction` event, whose `messages` and `tools` are translated only if the plugin reads them. */
export interface RequestEvent {
  event: SessionHooks["compaction"]
  /** Writes the plugin's messages into the request's `history`. */
  commit(): void
  /** Undefined if the plugin never looked at them. */
  editedTools(): AgentRequest["tools"] | undefined
}

export function createRequestEvent(request: Request, definitions: Definitions, names: Names): RequestEvent {
  const { user, history, system, maxTokens } = request
  let messages: RequestMessage[] | undefined
  let tools: AgentRequest["tools"] | undefined
  return {
    event: {
      sessionID: user.sessionID,
      agent: user.agent,
      model: toV2ModelRef(user.model),
      system,
      options: maxTokens ? { maxTokens } : {},
      get messages() {
        messages ??= toRequestMessages(history, names)
        return messages
      },
      set messages(next) {
        messages = next
      },
      get tools() {
        tools ??= listTools(definitions, names)
        return tools
      },
      set tools(next) {
        tools = next
      },
    },
    commit() {
      if (messages) refill(history, applyRequestMessages(messages, history, names))
    },
    editedTools: () => tools,
  }
}

/** Writes an event's `options` into the output of `chat.params`. */
export function applyOptions(options: Fields, output: Parameters<NonNullable<Hooks["chat.params"]>>[1]): void {
  for (const [key, value] of Object.entries(options)) {
    const field = GENERATION_KEYS.find(([, option]) => option === key)?.[0]
    if (field) (output as Fields)[field] = value
    else output.options[key] = value
  }
}

function listTools(definitions: Definitions, names: Names): AgentRequest["tools"] {
  const tools: AgentRequest["tools"] = {}
  for (const [name, { description, input = { type: "object" } }] of definitions) {
    tools[names.id(name)] = { description, input: structuredClone(input) }
  }
  return tools
}
