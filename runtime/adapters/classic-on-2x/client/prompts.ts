import type { Part } from "@opencode-ai/sdk/v2"
import type { Additions } from "../../../convert/additions.ts"
import { type ClassicMessage, createUserInfo } from "../../../convert/messages.ts"
import { parseModel, readModelRef } from "../../../convert/models.ts"
import { partIDs } from "../../../convert/parts.ts"
import { joinTexts, listSpoken, toPromptAttachments } from "../../../convert/prompts.ts"
import { type Fields, fields, list, text } from "../../../util/plain.ts"
import { toWithholdingRules } from "../config/rules.ts"
import type { AdapterContext } from "../context.ts"
import { serveAdditions } from "../shapes/additions.ts"
import { readSelection, select } from "../shapes/sessions.ts"
import { createRefusal, type Input } from "./routes.ts"
import { createAwaitedSet, createQueuedPrompts, readMessages } from "./sessions.ts"

const MAX_QUEUED = 64

export const PROMPTS = {
  async "POST /session/{id}/message"(adapter: AdapterContext, { id, body }: Input) {
    const prompt = await submit(adapter, id, body)
    return body.noReply ? prompt : readReply(adapter, id)
  },

  async "POST /session/{id}/prompt_async"(adapter: AdapterContext, { id: sessionID, body }: Input) {
    await submit(adapter, sessionID, body)
    if (body.noReply) return
    const busy = adapter.once(createAwaitedSet).add(sessionID)
    const forget = () => busy.delete(sessionID)
    adapter.context.session.wait({ sessionID }).then(forget, forget)
  },

  async "POST /session/{id}/command"(adapter: AdapterContext, { id: sessionID, body }: Input) {
    await select(adapter, sessionID, { agent: text(body.agent), model: parseModel(body.model) })
    await adapter.context.session.command({ sessionID, name: String(body.command), text: text(body.arguments) ?? "" })
    return readReply(adapter, sessionID)
  },
}

/** Queues a classic prompt, and gives it back as a message. */
async function submit(adapter: AdapterContext, sessionID: string, body: Fields): Promise<ClassicMessage> {
  if (!Array.isArray(body.parts)) throw createRefusal(400, "a prompt needs body.parts")
  const { session } = adapter.context
  const parts = list(body.parts)
  const spoken = listSpoken(parts)
  const attachments = toPromptAttachments(parts)
  let id = `msg_unsent${Date.now()}`

  // An ignored part is for the user's eyes only, and the host has no such message.
  const aside = parts.flatMap(({ ignored, text: words }) => (ignored && text(words) ? [{ text: String(words) }] : []))
  if (aside.length) await adapter.toast({ message: joinTexts(aside), variant: "info", duration: 10_000 })

  if (spoken.length || attachments.files?.length || !body.noReply) {
    await select(adapter, sessionID, { agent: text(body.agent), model: readModelRef(body.model, body.variant) })
    if (Object.keys(fields(body.tools)).length) await withhold(adapter, sessionID, fields(body.tools))
    const [system, messageID] = [text(body.system), text(body.messageID)]
    if (system) await adapter.once(serveAdditions)
    const ocp: Additions = { format: 1, synthetic: spoken.every((each) => each.synthetic), system, unnamed: !messageID }
    const prompt = { sessionID, id: messageID, text: joinTexts(spoken), ...attachments, metadata: { ocp } }
    id = (await session.prompt({ ...prompt, resume: !body.noReply })).id
  }
  const info = createUserInfo(sessionID, id, Date.now(), await readSelection(adapter, sessionID))
  const message = {
    info,
    parts: parts.map((each, at) => ({ ...each, ...partIDs(info, String(each.type), at) }) as Part),
  }
  const waiting = adapter.once(createQueuedPrompts)
  if (!body.noReply) waiting.delete(sessionID)
  else if (spoken.length)
    waiting.set(sessionID, [...(waiting.get(sessionID) ?? []).slice(-MAX_QUEUED), { at: Date.now(), message }])
  return message
}

/** As on a classic host, a prompt's `tools` take the place of the session's rules. */
async function withhold({ context, plugin }: AdapterContext, sessionID: string, tools: Fields): Promise<void> {
  const permissions = toWithholdingRules(plugin, tools, await context.tool.list())
  await context.session.update({ sessionID, permissions })
}

async function readReply(adapter: AdapterContext, sessionID: string): Promise<ClassicMessage> {
  const { session } = adapter.context
  await session.wait({ sessionID })
  const last = (await readMessages(adapter, sessionID)).at(-1)
  if (last?.info.role === "assistant") return last
  const end = (await session.context({ sessionID })).findLast((item) => item.type === "idle")
  throw new Error(end?.error?.message ?? "The session ended without a reply")
}
