import { isDeepStrictEqual } from "node:util"
import { readAdditions } from "../../../convert/additions.ts"
import { showReport } from "../../../convert/history/reports.ts"
import { createUserInfo } from "../../../convert/messages.ts"
import { getVariant, readModelRef } from "../../../convert/models.ts"
import { createUserParts } from "../../../convert/parts.ts"
import { joinTexts, listSpoken, SUBAGENT_LINE, toPromptAttachments, toPromptText } from "../../../convert/prompts.ts"
import type { SessionHooks } from "../../../opencode2/context.ts"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { swallow } from "../../../report/trace.ts"
import { defined, type Fields, list, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { serveAdditions } from "../shapes/additions.ts"
import { getNotes } from "../shapes/notes.ts"
import { noteCommands, watchMessageIDs } from "../shapes/senders.ts"
import { interceptService } from "../shapes/services.ts"
import { readSelection, select } from "../shapes/sessions.ts"
import { readAttachments, withoutAttachedTexts } from "../workarounds/attached-texts.ts"

type Report = { sessionID: string; id?: string; text: string; metadata?: Fields }
type Draft = Pick<SessionHooks["prompt"], "prompt" | "metadata">

export async function servePrompt(adapter: AdapterContext): Promise<void> {
  await adapter.once(serveAdditions)
  await adapter.once(noteCommands)
  const isHostsID = await watchMessageIDs(adapter)
  await adapter.context.session.hook("prompt", (event) => runChatMessage(adapter, event, isHostsID(event.messageID)))
  await serveReports(adapter)
}

/** On 1.x a background subagent answers with a prompt. On 2.x that is a synthetic message, which passes no hook. */
async function serveReports(adapter: AdapterContext): Promise<void> {
  const Effect = await importEffect().catch(swallow("importing the host's Effect"))
  if (!Effect) return
  await interceptService(adapter, "Session.synthetic", (args, next) => {
    const report = args[0] as Report
    if (report.metadata?.source !== "subagent") return next(args)
    const edited = Effect.promise(() => editReport(adapter, report))
    return Effect.flatMap(edited, (text) => next([{ ...report, text }, ...args.slice(1)]) as HostEffect)
  })
}

async function editReport(adapter: AdapterContext, { sessionID, id, text: sent }: Report): Promise<string> {
  const shown = showReport(sent)
  const session = await adapter.context.session.get({ sessionID }).catch(() => undefined)
  // One service has the sessions of every project.
  if (!shown || !id || session?.location.directory !== adapter.directory) return sent
  const selection = await readSelection(adapter, sessionID)
  const message = createUserInfo(sessionID, id, Date.now(), selection)
  const output = { message, parts: createUserParts(message, { text: sent }, undefined, true) }
  const input = { sessionID, agent: selection.agent, variant: getVariant(selection.model) }
  await adapter.fire("chat.message", input, output)
  return shown.restore(joinTexts(listSpoken(list(output.parts))))
}

async function runChatMessage(
  adapter: AdapterContext,
  event: SessionHooks["prompt"],
  isHostsID: boolean,
): Promise<void> {
  const { sessionID, messageID, prompt, metadata } = event
  const selection = await readSelection(adapter, sessionID)
  const message = createUserInfo(sessionID, messageID, Date.now(), selection, metadata)
  const files = await readAttachments(prompt.files)
  const offered = { message, parts: createUserParts(message, { ...prompt, files }, metadata) }
  const output = structuredClone(offered)
  // A classic host passes only what the sender chose, and plugins tell their own prompts by the absence of an id.
  const { parentID, agent, model } = await adapter.context.session.get({ sessionID })
  const { unnamed, format: isPlugins } = readAdditions(metadata)
  const isDelegated = parentID && !isPlugins
  const choosesBoth = isDelegated || getNotes(adapter, sessionID).command?.isSending
  const input = {
    sessionID,
    agent: choosesBoth ? selection.agent : agent,
    model: choosesBoth || model ? { providerID: selection.model.providerID, modelID: selection.model.id } : undefined,
    messageID: unnamed || (isHostsID && !isDelegated) ? undefined : messageID,
    variant: getVariant(selection.model),
  }
  await adapter.fire("chat.message", input, output)
  if (isDeepStrictEqual(output, offered)) return

  const parts = withoutAttachedTexts(message, list(output.parts), files)
  Object.assign(event, withParts(event, parts, { system: text(output.message.system) || undefined }))

  const chosen: Record<string, unknown> = { ...output.message }
  const sameModel = isDeepStrictEqual(chosen.model, message.model) && !chosen.variant
  await select(adapter, sessionID, {
    agent: chosen.agent === selection.agent ? undefined : text(chosen.agent),
    model: sameModel ? undefined : readModelRef(chosen.model, chosen.variant),
  })
}

/** A prompt with the parts that a plugin has left in place of its own. */
export function withParts({ prompt, metadata }: Draft, parts: Fields[], more: Fields = {}): Draft {
  const { text: words, additions } = toPromptText(parts)
  const line = prompt.text.startsWith(SUBAGENT_LINE) ? SUBAGENT_LINE : ""
  const { before: _before, after: _after, synthetic: _synthetic, ...kept } = readAdditions(metadata)
  return {
    prompt: { ...prompt, ...toPromptAttachments(parts, prompt), text: line + words },
    metadata: { ...metadata, ocp: defined({ ...kept, ...additions, ...more }) },
  }
}
