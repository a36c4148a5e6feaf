// Host: MiMo Code 0.1.15 (quirk `cachesSystemPrompt`)
// Behaviour: `experimental.chat.system.transform` runs once a conversation, before instruction files are added.
// To see it without OCP: log `output.system` in that hook over two prompts. It is logged once, without the text of
// AGENTS.md.

import type { Hooks } from "@opencode-ai/plugin"
import type { Model } from "@opencode-ai/sdk"
import { editRequest, editSystem } from "../../../redaction/model-requests.ts"
import { texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { findHookSession } from "../subagents/hooks.ts"

const SYSTEM = "experimental.chat.system.transform"

/** Calls the hook for each request instead, with the whole system prompt, as OpenCode 1.x does. */
export function systemHooks(
  { [SYSTEM]: transform, "chat.headers": headers }: Hooks,
  { sessions }: AdapterContext,
): Hooks {
  if (!transform) return {}
  return {
    [SYSTEM]: async (input, output) => (isEditedLater(input) ? undefined : transform(input, output)),
    async "chat.headers"(input, output) {
      await headers?.(input, output)
      if (!isEditedLater(input)) return
      const sessionID = sessions ? String(findHookSession(sessions, input)) : input.sessionID
      editRequest(output, (request) =>
        editSystem(request, async (system) => {
          const edited = { system }
          await transform({ sessionID, model: input.model }, edited)
          // MiMo sends one system message, since some models take no more.
          return [(texts(edited.system) ?? system).filter(Boolean).join("\n\n")]
        }),
      )
    },
  }
}

/** A request for a new agent has no session, and GitLab's workflow models get their prompt outside the request. */
function isEditedLater({ sessionID, model }: { sessionID?: string; model: Model }): boolean {
  return Boolean(sessionID) && !model?.api?.id?.startsWith("duo-workflow")
}
