// The hooks around a compaction. As on a classic host, all plugins edit one output, so the first that has a hook runs all.

import { createAside } from "../../../convert/history/as-classic.ts"
import type { SessionHooks, Tokens } from "../../../opencode2/context.ts"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { swallow } from "../../../report/trace.ts"
import { count, type Fields, fields, text, texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { createModelFinder } from "../shapes/models.ts"
import { getNotes } from "../shapes/notes.ts"
import { findPrompt } from "../shapes/prompts.ts"
import { interceptService } from "../shapes/services.ts"
import { readSelection } from "../shapes/sessions.ts"

const COMPACTING = "experimental.session.compacting"
const AUTOCONTINUE = "experimental.compaction.autocontinue"

export async function serveCompaction(adapter: AdapterContext): Promise<void> {
  const isFirst = (hook: typeof COMPACTING | typeof AUTOCONTINUE): boolean =>
    [...adapter.peers].find(({ hooks }) => hooks[hook]) === adapter
  const Effect = await importEffect()
  if (adapter.hooks[COMPACTING]) {
    // `session.generate` gives only the text, and the host counts a summary's tokens if it is told them.
    await interceptService(adapter, "LLMClient.generate", (args, next) => {
      const sessionID = text(fields(fields(fields(args[0]).http).headers)["x-opencode-session-id"])
      const notes = sessionID ? getNotes(adapter, sessionID) : undefined
      if (!notes?.summaryPrompt) return next(args)
      return Effect.tap(next(args) as HostEffect, (response) =>
        Effect.sync(() => Object.assign(notes, { summaryTokens: readTokens(fields(fields(response).usage)) })),
      )
    })
    await adapter.context.session.hook("compaction", (request) => isFirst(COMPACTING) && compacting(adapter, request))
  }
  if (!adapter.hooks[AUTOCONTINUE]) return
  await interceptService(
    adapter,
    "SessionCompaction.compact",
    (args, next) => {
      const { reason, context } = fields(args[0])
      if (reason === "manual" || !isFirst(AUTOCONTINUE)) return next(args)
      const sessionID = String(fields(fields(context).session).id)
      // The host calls this before every step, and mostly skips it.
      return Effect.tap(next(args) as HostEffect, (outcome) =>
        fields(outcome).status === "completed"
          ? Effect.promise(() => autocontinue(adapter, sessionID, reason === "overflow"))
          : Effect.void,
      )
    },
    `its ${AUTOCONTINUE} hook never runs`,
  )
}

/**
 * The host adds its own instructions last, and rejects a summary that is off its template. So the summary for a plugin's
 * `prompt` is asked for apart, and handed to the host as the result. If that fails, the prompt joins the host's.
 */
async function compacting(adapter: AdapterContext, request: SessionHooks["compaction"]): Promise<void> {
  const { sessionID } = request
  const output: { context: unknown; prompt: unknown } = { context: [], prompt: undefined }
  for (const peer of adapter.peers) await peer.fire(COMPACTING, { sessionID }, output)
  const prompt = text(output.prompt)
  const summary = prompt && !request.result && (await summarize(adapter, sessionID, prompt))
  const words = prompt ?? (texts(output.context) ?? []).filter(Boolean).join("\n\n")
  if (summary) request.result = { summary, tokens: getNotes(adapter, sessionID).summaryTokens }
  else if (words) request.messages.push(createAside(words))
}

async function summarize(adapter: AdapterContext, sessionID: string, prompt: string): Promise<string | undefined> {
  const notes = getNotes(adapter, sessionID)
  Object.assign(notes, { summaryPrompt: prompt, summaryTokens: undefined })
  const answer = await adapter.context.session
    .generate({ sessionID, prompt })
    .catch(swallow("writing a summary to a plugin's prompt"))
  notes.summaryPrompt = undefined
  return answer?.text.trim()
}

function readTokens(usage: Fields): Tokens {
  const read = (key: string): number => count(usage[key]) ?? 0
  return {
    input: read("nonCachedInputTokens"),
    output: read("visibleOutputTokens"),
    reasoning: read("reasoningTokens"),
    cache: { read: read("cacheReadInputTokens"), write: read("cacheWriteInputTokens") },
  }
}

/** The host always goes on to the step that the compaction made room for, so a refusal interrupts the session. */
async function autocontinue(adapter: AdapterContext, sessionID: string, overflow: boolean): Promise<void> {
  const selection = await readSelection(adapter, sessionID)
  const { provider: info, model } = await adapter.once(createModelFinder)(selection.model)
  const message = await findPrompt(adapter, sessionID, selection, "compaction")
  const provider = { source: info.source, info, options: info.options }
  const output = { enabled: true }
  for (const peer of adapter.peers) {
    await peer.fire(AUTOCONTINUE, { sessionID, agent: selection.agent, model, provider, message, overflow }, output)
  }
  if (output.enabled) return
  getNotes(adapter, sessionID).stop = { at: Date.now() }
  await adapter.context.session.interrupt({ sessionID })
}
