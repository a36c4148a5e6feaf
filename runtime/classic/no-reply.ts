import { setTimeout as sleep } from "node:timers/promises"
import { shared } from "../shared.ts"
import type { Args } from "../vocabulary.ts"
import { TRANSFORM } from "./chat-hooks.ts"
import { runningTool } from "./plugin-tools.ts"
import { type HookTable, newId, type Stage } from "./stage.ts"
import { requestLike, type Send } from "./transport.ts"

/** A `noReply` prompt on its way to the host, with its body in the host's names. */
interface Prompt {
  send: Send
  request: Request
  body: Args
}

interface Message {
  info: { id: string; role: string; sessionID: string }
  parts: Args[]
}

/** The host takes 20 asynchronous prompts a minute, the user's own among them. */
const ASYNC_PER_MINUTE = 12
const STORE_TIMEOUT = 15_000
const RECENT_MESSAGES = 50

/** Stores a prompt that wants no reply so that the model reads it in the running turn, as on OpenCode. */
export function sendNoReply(prompt: Prompt, stage: Stage): Promise<Response> {
  return stage.guest.host.quirks.noReply === "held" ? sendAndHold(prompt, stage) : sendPastRefusal(prompt, stage)
}

/** For a host that stores such a prompt but hides it until the next turn. The project's first plugin serves all. */
export function heldPromptHooks(stage: Stage): HookTable {
  const held = heldIn(stage)
  if (stage.common("held-by", () => stage) !== stage) return {}
  return {
    async [TRANSFORM](_input, output) {
      if (!held.size) return
      const messages = output.messages as Message[]
      const asked = messages.findLast(({ info }) => info.role === "user")?.info
      if (!asked) return
      // Once a later message is being answered, the host shows the earlier ones itself.
      const hidden = held.get(asked.sessionID)?.filter(({ info }) => info.id > asked.id) ?? []
      if (hidden.length) held.set(asked.sessionID, hidden)
      else held.delete(asked.sessionID)
      for (const message of hidden) {
        const before = messages.findLastIndex(({ info }) => info.id < message.info.id)
        messages.splice(before + 1, 0, structuredClone(message))
      }
    },
  }
}

function heldIn(stage: Stage): Map<string, Message[]> {
  return stage.common("held", () => new Map())
}

async function sendAndHold(prompt: Prompt, stage: Stage): Promise<Response> {
  // Only the synchronous route tells what was stored, and without a reply it waits for nothing else.
  const response = await call(prompt, "POST", "message", prompt.body)
  if (!response.ok) return response
  const message = (await response.clone().json()) as Message
  const held = heldIn(stage)
  held.set(message.info.sessionID, [...(held.get(message.info.sessionID) ?? []), message])
  return isAsync(prompt) ? new Response(null, { status: 204 }) : response
}

/** For a host that refuses a prompt while the session is busy, except on its asynchronous route. */
async function sendPastRefusal(given: Prompt, stage: Stage): Promise<Response> {
  // A subagent shares its parent's session, and reads only the messages that are marked as its own.
  const tool = runningTool.getStore()
  const agentID = tool && given.request.url.includes(`/${tool.sessionID}/`) ? tool.actorID : undefined
  const prompt = { ...given, body: { agentID, ...given.body } }

  const response = await call(prompt, "POST", "message", prompt.body)
  if (response.ok) return isAsync(prompt) ? response.text().then(() => new Response(null, { status: 204 })) : response
  if (response.status !== 409) return response

  const earlier = await userMessages(prompt)
  const accepted = takeAsyncTurn() && (await call(prompt, "POST", "prompt_async", prompt.body)).ok
  const message = accepted ? await stored(prompt, earlier, stage) : await append(prompt, earlier.at(-1))
  if (message) return isAsync(prompt) ? new Response(null, { status: 204 }) : Response.json(message)
  stage.guest.report.problem("prompt-lost", "text that it added to a busy session was not stored")
  return response
}

function takeAsyncTurn(): boolean {
  const sent = shared("classic.1.async-prompts", (): number[] => [])
  while ((sent[0] ?? Number.POSITIVE_INFINITY) < Date.now() - 60_000) sent.shift()
  return sent.length < ASYNC_PER_MINUTE && sent.push(Date.now()) > 0
}

/** Waits for the message, so that the next step reads it. Of prompts that are sent together, each waits for one. */
async function stored(prompt: Prompt, earlier: Message[], stage: Stage): Promise<Message | undefined> {
  const claimed = stage.common("claimed", () => new Set<string>())
  const known = new Set(earlier.map(({ info }) => info.id))
  const parts = Math.min(1, (prompt.body.parts as Args[]).length)
  let last: Message | undefined
  for (let waited = 0, pause = 2; waited < STORE_TIMEOUT; waited += pause, pause = Math.min(2 * pause, 250)) {
    await sleep(pause)
    const messages = await userMessages(prompt)
    const id = last?.info.id
    const message = messages.find(({ info }) => (id ? info.id === id : !known.has(info.id) && !claimed.has(info.id)))
    if (!message) continue
    claimed.add(message.info.id)
    // Parts are stored one by one, and hooks may have added some or taken some away.
    if (message.parts.length >= parts && message.parts.length === last?.parts.length) return message
    last = message
  }
  return last
}

/** Without an asynchronous prompt to spend, the parts join the newest user message. */
async function append(prompt: Prompt, message: Message | undefined): Promise<Message | undefined> {
  if (!message) return undefined
  const { id: messageID, sessionID } = message.info
  const parts = (prompt.body.parts as Args[]).map((part) => ({ ...part, id: newId("prt"), sessionID, messageID }))
  for (const part of parts) {
    if (!(await call(prompt, "PATCH", `message/${messageID}/part/${part.id}`, part)).ok) return undefined
  }
  return { info: message.info, parts }
}

async function userMessages(prompt: Prompt, limit = RECENT_MESSAGES): Promise<Message[]> {
  const query = { limit: String(limit), agent_id: String(prompt.body.agentID ?? "main") }
  const response = await call(prompt, "GET", "message", undefined, query)
  const messages = response.ok ? ((await response.json()) as Message[]) : []
  const users = messages.filter(({ info }) => info.role === "user")
  return users.length || !limit ? users : userMessages(prompt, 0)
}

/** Calls another route of the prompt's session. */
function call({ send, request }: Prompt, method: string, route: string, body?: unknown, query = {}): Promise<Response> {
  const url = new URL(route, request.url)
  url.search = String(new URLSearchParams({ ...Object.fromEntries(new URL(request.url).searchParams), ...query }))
  return send(requestLike(request, url, method, body))
}

function isAsync({ request }: Prompt): boolean {
  return new URL(request.url).pathname.endsWith("/prompt_async")
}
