// Host: MiMo Code 0.1.15 (quirk `fixesSystemAtFirstPrompt`)
// Behaviour: The `system` of a session's first prompt holds for all. That of a later prompt is dropped, and one that
// `chat.message` sets is stored but never sent.
// To see it without OCP: prompt a session twice, the second time with `system`. No request to the model has that text.

import { editRequest, editSystem } from "../../../redaction/model-requests.ts"
import { type Fields, fields, list, text } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext, HookTable } from "../context.ts"
import { toHostID } from "../subagents/ids.ts"

/** By session and the prompt's first text, since an asynchronous prompt is stored after its call has returned. */
function getWaiting({ common }: AdapterContext): Map<string, string> {
  return common("classic.systems.1", () => new Recent(64))
}

/** Call this with a plugin's prompt before it is sent. */
export function noteSystem(sessionID: string, { system, parts }: Fields, adapter: AdapterContext): void {
  const first = list(parts).find(({ type }) => type === "text")
  if (first && typeof system === "string") getWaiting(adapter).set(`${toHostID(sessionID)} ${first.text}`, system)
}

/** Stores each prompt with its own `system`, and sends that with the requests of its turn. One plugin does it for all. */
export function promptSystemHooks(adapter: AdapterContext): HookTable {
  const waiting = getWaiting(adapter)
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      if (!waiting.size) return
      const key = list(parts)
        .map((part) => `${sessionID} ${part.text}`)
        .find((each) => waiting.has(each))
      if (!key) return
      fields(message).system = waiting.get(key)
      waiting.delete(key)
    },
    async "chat.headers"({ message }, output) {
      const { id, system: sent } = fields(message)
      const own = text(adapter.sessions?.readSystem(String(id)))
      if (!own || own === sent) return
      editRequest(output, (request) => editSystem(request, async (system) => [[...system, own].join("\n\n")]))
    },
  }
}
