import type { IncomingMessage, ServerResponse } from "node:http"
import { json } from "node:stream/consumers"
import { type ChatBody, type Message, type ModelRequest, readRequest, toText } from "./chat.ts"

export interface Call {
  tool: string
  args?: unknown
  /** The size that the model reports for its prompt. A large one starts a compaction. */
  tokens?: number
}

/** What the model says: text, one call, several calls, or an HTTP error. */
export type Reply = string | Call | Call[] | { status: number; message: string }

/** A function sees the request, and may wait. */
export type Turn = Reply | ((request: ModelRequest) => Reply | Promise<Reply>)

/** An OpenAI-compatible model that plays scripts, and says "done" where it has none. */
export class Model {
  /** The base URL, as the sandbox sees it. */
  url = ""
  readonly requests: ModelRequest[] = []
  /** Asked before the scripts, for every request. Only this can answer for a title or a summary. */
  override?: (request: ModelRequest) => Reply | undefined | Promise<Reply | undefined>
  readonly #scripts = new Map<string, Turn[]>()

  /** Plays these turns after a user message that holds the words of `prompt`. A subagent's prompt is one too. */
  script(prompt: string, turns: Turn[]): void {
    this.#scripts.set(listWords(prompt), turns)
  }

  /** The config that makes a host use this model as `mock/m`, and as `mock/<id>` for each further id. */
  config(...ids: string[]): Record<string, unknown> {
    const limit = { context: 200_000, output: 8_000 }
    const models = Object.fromEntries(["m", ...ids].map((id) => [id, { name: id, tool_call: true, limit }]))
    const mock = { npm: "@ai-sdk/openai-compatible", options: { baseURL: this.url, apiKey: "none" }, models }
    return { model: "mock/m", provider: { mock } }
  }

  async answer(incoming: IncomingMessage, response: ServerResponse): Promise<unknown> {
    response.setHeader("content-type", "application/json")
    if (incoming.method !== "POST") return response.end(JSON.stringify({ data: [{ id: "m", object: "model" }] }))
    const request = readRequest((await json(incoming)) as ChatBody, incoming.headers)
    const serial = this.requests.push(request)
    const { turn, step } = this.#findTurn(request)
    const reply = (await this.override?.(request)) ?? (typeof turn === "function" ? await turn(request) : turn)
    if (typeof reply === "object" && "status" in reply) {
      return response.writeHead(reply.status).end(JSON.stringify({ error: { message: reply.message } }))
    }
    return send(response, request.body, reply, `call_${serial}_step${step}`)
  }

  /** The step is read from the conversation, so retries and concurrent sessions cannot disturb a script. */
  #findTurn({ body: { messages }, isAgent }: ModelRequest): { turn: Turn; step: number } {
    const prompts = [...this.#scripts.keys()].sort((a, b) => b.length - a.length)
    for (let at = messages.length - 1; at >= 0 && isAgent; at--) {
      const message = messages[at] as Message
      const words = message.role === "user" ? listWords(toText(message)) : ""
      const prompt = prompts.find((each) => words.includes(each))
      if (!prompt) continue
      const replies = messages.slice(at).filter(({ role }) => role === "assistant")
      // A plugin may have cut earlier turns out, so a call's id also says which step made it.
      const lastStep = /_step(\d+)/.exec(replies.at(-1)?.tool_calls?.[0]?.id ?? "")?.[1]
      const step = lastStep ? Number(lastStep) + 1 : replies.length
      return { turn: this.#scripts.get(prompt)?.[step] ?? "done", step }
    }
    return { turn: "done", step: 0 }
  }
}

/** Hosts quote and escape a prompt, and add reminders of their own beside it. */
function listWords(text: string): string {
  const words = text.replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, " ").match(/[\p{L}\p{N}]+/gu)
  return ` ${words?.join(" ") ?? ""} `
}

function send(response: ServerResponse, body: ChatBody, reply: string | Call | Call[], callID: string): unknown {
  const calls = (typeof reply === "string" ? [] : [reply].flat()).map(({ tool, args = {} }, index) => ({
    index,
    id: `${callID}_${index}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }))
  const message = { role: "assistant", ...(typeof reply === "string" ? { content: reply } : { tool_calls: calls }) }
  const finish_reason = calls.length ? "tool_calls" : "stop"
  const { tokens = 10 } = typeof reply === "object" && "tool" in reply ? reply : {}
  const usage = { prompt_tokens: tokens, completion_tokens: 2, total_tokens: tokens + 2 }
  const chunk = (choice: object, rest?: object): string =>
    JSON.stringify({ id: callID, created: 0, model: body.model, choices: [{ index: 0, ...choice }], ...rest })
  if (!body.stream) return response.end(chunk({ message, finish_reason }, { usage }))
  const events = [chunk({ delta: message }), chunk({ delta: {}, finish_reason }, { usage }), "[DONE]"]
  return response.setHeader("content-type", "text/event-stream").end(events.map((data) => `data: ${data}\n\n`).join(""))
}
