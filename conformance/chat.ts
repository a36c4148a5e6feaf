import type { IncomingHttpHeaders } from "node:http"

/** A message of the OpenAI chat protocol. */
export interface Message {
  role: "system" | "developer" | "user" | "assistant" | "tool"
  content: string | { type: string; text?: string }[] | null
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
  tool_call_id?: string
}

export interface Tool {
  description: string
  parameters: { properties?: Record<string, { description?: string }>; required?: string[] }
}

export interface ChatBody {
  model: string
  messages: Message[]
  tools?: { function: Tool & { name: string } }[]
  stream?: boolean
  [option: string]: unknown
}

/** One request that the model was sent: the raw body, and the views of it that checks need. */
export interface ModelRequest {
  body: ChatBody
  headers: IncomingHttpHeaders
  /** The advertised tools, by name. */
  tools: Record<string, Tool>
  /** False for the requests that ask for a title or a summary. */
  isAgent: boolean
  system: string
  /** The text of every message but the system's. */
  text: string
  /** The tool calls of the conversation so far, in order, each with what the model was told. */
  results: { id: string; tool: string; args: unknown; output: string }[]
}

export function readRequest(body: ChatBody, headers: IncomingHttpHeaders = {}): ModelRequest {
  const { messages, tools = [] } = body
  const isSystem = ({ role }: Message): boolean => role === "system" || role === "developer"
  const outputs = new Map(messages.map((message) => [message.tool_call_id, toText(message)]))
  return {
    body,
    headers,
    tools: Object.fromEntries(tools.map(({ function: { name, ...tool } }) => [name, tool])),
    // MiMo asks for a title through this one tool.
    isAgent: tools.some((tool) => tool.function.name !== "StructuredOutput"),
    system: messages.filter(isSystem).map(toText).join("\n"),
    text: messages.flatMap((message) => (isSystem(message) ? [] : toText(message))).join("\n"),
    results: messages
      .flatMap((message) => message.tool_calls ?? [])
      .map(({ id, function: call }) => ({
        id,
        tool: call.name,
        args: JSON.parse(call.arguments || "{}"),
        output: outputs.get(id) ?? "",
      })),
  }
}

export function toText({ content }: Message): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n")
}
