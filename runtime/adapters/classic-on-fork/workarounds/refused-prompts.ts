// Host: MiMo Code 0.1.15 (quirk `noReply: "refused"`)
// Behaviour: A busy session refuses a prompt, even one with `noReply`. OpenCode adds it to the running turn.
// To see it without OCP: call `client.session.prompt` from `tool.execute.after`. It fails, and the model never gets the
// text.

import { setTimeout as sleep } from "node:timers/promises"
import type { Part, SessionStatusResponse } from "@opencode-ai/sdk"
import { shared } from "../../../process/shared-state.ts"
import { Recent } from "../../../util/recent.ts"
import { accept, call, isAsync, type Message, type Prompt } from "../client/prompt.ts"
import { type AdapterContext, newId } from "../context.ts"

/** The host takes 20 asynchronous prompts a minute. The rest are left for the user, whose prompts count too. */
const ASYNC_PER_MINUTE = 12
/** How long the host may take to store a message or to start on it. */
const TIMEOUT_MS = 15_000
const POLL_MS = 250
const RECENT_MESSAGES = 50

/** Sends a prompt to a host that refuses one while its session is busy, except on the asynchronous route. */
export async function sendPastRefusal(prompt: Prompt, adapter: AdapterContext): Promise<Response> {
  const silent = prompt.body.noReply === true
  const response = await call(prompt, "POST", silent || !isAsync(prompt) ? "message" : "prompt_async", prompt.body)
  if (response.ok && silent) return accept(prompt, await response.json())
  if (response.status !== 409) return response

  const earlier = await readUserMessages(prompt)
  const queued = takeAsyncTurn() && (await call(prompt, "POST", "prompt_async", prompt.body)).ok
  const message = queued
    ? await waitUntilStored(prompt, earlier, adapter)
    : silent && (await append(prompt, earlier.at(-1)))
  if (message) return accept(prompt, silent ? message : await waitForReply(prompt, message))
  adapter.plugin.report.problem("prompt-refused", "a prompt was refused because its session was busy")
  return response
}

function takeAsyncTurn(): boolean {
  const sent = shared("classic.async-prompts.1", (): number[] => [])
  while ((sent[0] ?? Number.POSITIVE_INFINITY) < Date.now() - 60_000) sent.shift()
  return sent.length < ASYNC_PER_MINUTE && sent.push(Date.now()) > 0
}

/** Waits for the message, so that the next step reads it. Of prompts that are sent together, each waits for one. */
async function waitUntilStored(
  prompt: Prompt,
  earlier: Message[],
  adapter: AdapterContext,
): Promise<Message | undefined> {
  const claimed = adapter.common("classic.claimed-messages.1", () => new Recent<string, true>(1024))
  const known = new Set(earlier.map(({ info }) => info.id))
  let last: Message | undefined
  for (let waited = 0, pause = 2; waited < TIMEOUT_MS; waited += pause, pause = Math.min(2 * pause, POLL_MS)) {
    await sleep(pause)
    const id = last?.info.id
    const message = (await readUserMessages(prompt)).find(({ info }) =>
      id ? info.id === id : !known.has(info.id) && !claimed.has(info.id),
    )
    if (!message) continue
    claimed.set(message.info.id, true)
    // Parts are stored one by one, and hooks may have added some or taken some away.
    if (message.parts.length && message.parts.length === last?.parts.length) return message
    last = message
  }
  return last
}

/** Without an asynchronous prompt to spend, the parts join the newest user message. */
async function append(prompt: Prompt, message: Message | undefined): Promise<Message | undefined> {
  if (!message) return undefined
  const { id: messageID, sessionID } = message.info
  const parts = prompt.body.parts.map((part) => ({ ...part, id: newId("prt"), sessionID, messageID }))
  for (const part of parts) {
    if (!(await call(prompt, "PATCH", `message/${messageID}/part/${part.id}`, part)).ok) return undefined
  }
  return { info: message.info, parts: parts as Part[] }
}

/** The last message of the turn that the prompt has joined. */
async function waitForReply(prompt: Prompt, asked: Message): Promise<Message> {
  for (let idle = 0; idle < TIMEOUT_MS; ) {
    await sleep(POLL_MS)
    const statuses: SessionStatusResponse = await (await call(prompt, "GET", "../status")).json()
    if ((statuses[asked.info.sessionID]?.type ?? "idle") !== "idle") continue
    const [last] = await readMessages(prompt, 1)
    if (last?.info.role === "assistant") return last
    idle += POLL_MS
  }
  return asked
}

async function readUserMessages(prompt: Prompt, limit = RECENT_MESSAGES): Promise<Message[]> {
  const users = (await readMessages(prompt, limit)).filter(({ info }) => info.role === "user")
  return users.length || !limit ? users : readUserMessages(prompt, 0)
}

/** The newest messages, or all for a limit of 0. */
async function readMessages(prompt: Prompt, limit: number): Promise<Message[]> {
  const response = await call(prompt, "GET", `message?limit=${limit}`)
  return response.ok ? response.json() : []
}
