import { isDeepStrictEqual } from "node:util"
import { type Additions, readAdditions } from "../../../convert/additions.ts"
import { createUserInfo } from "../../../convert/messages.ts"
import { getVariant, readModelRef } from "../../../convert/models.ts"
import { createUserParts } from "../../../convert/parts.ts"
import { joinTexts, listSpoken, toPromptAttachments } from "../../../convert/prompts.ts"
import type { SessionHooks } from "../../../opencode2/context.ts"
import { list, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { serveAdditions } from "../shapes/additions.ts"
import { readSelection, select } from "../shapes/sessions.ts"
import { readAttachedTexts, withAttachedTexts } from "../workarounds/attached-texts.ts"

export async function servePrompt(adapter: AdapterContext): Promise<void> {
  await adapter.once(serveAdditions)
  await adapter.context.session.hook("prompt", (event) => runChatMessage(adapter, event))
}

async function runChatMessage(adapter: AdapterContext, event: SessionHooks["prompt"]): Promise<void> {
  const { sessionID, messageID, prompt, metadata } = event
  const selection = await readSelection(adapter, sessionID)
  const { system, unnamed } = readAdditions(metadata)
  const message = { ...createUserInfo(sessionID, messageID, Date.now(), selection), system }
  const attached = await readAttachedTexts(message, prompt)
  const own = createUserParts(message, prompt, metadata)
  const offered = {
    message,
    parts: own.flatMap((part) => [(part.type === "file" && attached.get(part.url)) || [], part].flat()),
  }
  const output = structuredClone(offered)
  const model = { providerID: selection.model.providerID, modelID: selection.model.id }
  // A classic host passes only an id that the sender chose, and plugins tell their own prompts by its absence.
  const input = {
    sessionID,
    messageID: unnamed ? undefined : messageID,
    agent: selection.agent,
    model,
    variant: getVariant(selection.model),
  }
  await adapter.fire("chat.message", input, output)
  if (isDeepStrictEqual(output, offered)) return

  const parts = withAttachedTexts(list(output.parts), attached)
  const spoken = listSpoken(parts)
  const first = spoken.findIndex(({ synthetic }) => !synthetic)
  const hidden = (some: typeof spoken): string[] => some.flatMap((part) => (part.synthetic ? [part.text] : []))
  const around = { before: hidden(spoken.slice(0, first)), after: hidden(spoken.slice(first)) }
  const additions: Additions = { format: 1, ...(unnamed && { unnamed }), ...(first < 0 ? { synthetic: true } : around) }
  if (text(output.message.system)) additions.system = output.message.system
  const shown = first < 0 ? spoken : spoken.filter(({ synthetic }) => !synthetic)
  event.prompt = { ...prompt, ...toPromptAttachments(parts, prompt), text: joinTexts(shown) }
  event.metadata = { ...metadata, ocp: additions }

  const chosen: Record<string, unknown> = output.message
  const sameModel = isDeepStrictEqual(chosen.model, (message as typeof chosen).model) && !chosen.variant
  await select(adapter, sessionID, {
    agent: chosen.agent === selection.agent ? undefined : text(chosen.agent),
    model: sameModel ? undefined : readModelRef(chosen.model, chosen.variant),
  })
}
