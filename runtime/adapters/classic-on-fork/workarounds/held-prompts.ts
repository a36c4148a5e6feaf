// Host: Kilo 7.7.2 to 7.7.9 (quirk `noReply: "held"`)
// Behaviour: A `noReply` prompt that is sent during a turn is stored, but hidden from the model until the next turn.
// To see it without OCP: send one from `tool.execute.after`. The turn's next request to the model lacks its text.

import type { Hooks } from "@opencode-ai/plugin"
import { Recent } from "../../../util/recent.ts"
import { accept, call, type Message, type Prompt } from "../client/prompt.ts"
import { type AdapterContext, TRANSFORM } from "../context.ts"

/** Sends a `noReply` prompt to a host that stores it but hides it from the model until the next turn. */
export async function sendAndHold(prompt: Prompt, adapter: AdapterContext): Promise<Response> {
  // Only the synchronous route tells what was stored, and without a reply it waits for nothing else.
  const response = await call(prompt, "POST", "message", prompt.body)
  if (!response.ok) return response
  const message = (await response.json()) as Message
  const held = getHeld(adapter)
  const others = held.get(message.info.sessionID) ?? []
  held.set(message.info.sessionID, others)
  others.push(message)
  return accept(prompt, message)
}

/** Shows the model those prompts in the running turn. The project's first plugin does it for all. */
export function heldPromptHooks(adapter: AdapterContext): Hooks {
  if (adapter.common("classic.held-by.1", () => adapter) !== adapter) return {}
  const held = getHeld(adapter)
  return {
    async [TRANSFORM](_input, { messages }) {
      if (!held.size) return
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

/** By session. */
function getHeld(adapter: AdapterContext): Map<string, Message[]> {
  return adapter.common("classic.held.1", () => new Recent(512))
}
