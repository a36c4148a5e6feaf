// Host: Kilo 7.7.2 to 7.7.9 (quirk `keepsPromptAgent`)
// Behaviour: A prompt that names no agent goes to the agent of the one before. On OpenCode an agent holds for one prompt.
// To see it without OCP: prompt a session with `agent: "plan"`, and then without. The second message has `plan`.

import { type Fields, parseRecord } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { call, type Prompt } from "../client/prompt.ts"
import type { AdapterContext } from "../context.ts"

/**
 * Undoes a switch that a plugin's earlier prompt has made, by naming the agent in this one. An agent that the user has
 * chosen stays, since it may be one that is allowed less.
 */
export async function restoreAgent(prompt: Prompt, sessionID: string, adapter: AdapterContext): Promise<void> {
  const switches = adapter.common("classic.agent-switches.1", () => new Recent<string, Fields>(512))
  const { body } = prompt
  const earlier = switches.get(sessionID)
  if (!body.agent && !earlier) return
  const { agent: current } = parseRecord(await (await call(prompt, "GET", `../${sessionID}`)).text()) ?? {}
  const own = earlier && earlier.to === current ? earlier.from : current
  // A session's first prompt gives it its agent.
  if (body.agent && own) switches.set(sessionID, { from: own, to: body.agent })
  else switches.delete(sessionID)
  if (typeof own === "string") body.agent ??= own
}
