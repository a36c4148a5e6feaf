import { isNotice } from "../../../convert/history/as-classic.ts"
import { createUserInfo, type Selection } from "../../../convert/messages.ts"
import { readModelRef } from "../../../convert/models.ts"
import { GENERATION_KEYS } from "../../../convert/names.ts"
import type { AgentRequest, InSession, ModelRef, ModelRequest, SessionHooks } from "../../../opencode2/context.ts"
import { shared } from "../../../process/shared-state.ts"
import { amount, fields, json, text, textFields, texts } from "../../../util/plain.ts"
import type { AdapterContext, HookArguments } from "../context.ts"
import { createModelFinder } from "../shapes/models.ts"
import { readSelection } from "../shapes/sessions.ts"

type SystemPart = ModelRequest["system"][number]

/** The hooks that shape a model request. As on a classic host, titles and summaries pass through them too. */
export async function serveRequestHooks(adapter: AdapterContext): Promise<void> {
  const { hooks } = adapter
  const { hook } = adapter.context.session
  for (const name of ["context", "compaction", "generate", "title"] as const) {
    if (hooks["experimental.chat.system.transform"]) await hook(name, (request) => transformSystem(adapter, request))
    if (hooks["chat.params"]) await hook(name, (request) => runChatParams(adapter, request))
  }
  if (hooks["chat.headers"]) await hook("model.request", (call) => runChatHeaders(adapter, call))
  if (hooks["experimental.session.compacting"]) await hook("compaction", (request) => compacting(adapter, request))
  if (hooks["experimental.provider.small_model"]) await serveSmallModel(adapter)
}

/** A classic plugin finds the host's whole prompt in one string, and each plugin's addition in another. */
async function transformSystem(adapter: AdapterContext, request: ModelRequest): Promise<void> {
  const added = shared("v2.system-parts.1", () => new WeakSet<SystemPart>())
  // The host reports a change to an instruction file in the history. On OpenCode 1.x it is part of the system prompt.
  const notices = request.messages.filter(isNotice).flatMap(({ content }) => content as SystemPart[])
  if (notices.length) {
    request.messages = request.messages.filter((message) => !isNotice(message))
    request.system = [...request.system, ...notices]
  }
  const groups: SystemPart[][] = []
  for (const part of request.system) {
    const last = groups.at(-1)
    if (last?.[0] && !added.has(last[0]) && !added.has(part)) last.push(part)
    else groups.push([part])
  }
  const system = groups.map((group) => group.map((part) => part.text).join("\n"))
  const output = { system: [...system] }
  const { model } = await adapter.once(createModelFinder)(request.model)
  await adapter.fire("experimental.chat.system.transform", { sessionID: request.sessionID, model }, output)
  request.system = (texts(output.system) ?? system).filter(Boolean).flatMap((text) => {
    const kept = groups[system.indexOf(text)]
    if (kept) return kept
    const part: SystemPart = { type: "text", text }
    added.add(part)
    return [part]
  })
}

async function runChatParams(adapter: AdapterContext, request: ModelRequest & { agent?: string }): Promise<void> {
  const { temperature, topP, topK, maxTokens: maxOutputTokens, ...options } = request.options
  const output = { temperature, topP, topK, maxOutputTokens, options }
  const prompt = request.messages.findLast(({ role }) => role === "user")
  const input = await createChatInput(adapter, { agent: "title", ...request }, prompt?.id)
  await adapter.fire("chat.params", input, output)
  const settings = GENERATION_KEYS.map(([classic, key]) => [key, amount(fields(output)[classic])])
  request.options = json({ ...fields(output.options), ...Object.fromEntries(settings) })
}

async function runChatHeaders(adapter: AdapterContext, call: SessionHooks["model.request"]): Promise<void> {
  const output = { headers: {} }
  await adapter.fire("chat.headers", await createChatInput(adapter, call), output)
  const headers = textFields(output.headers)
  const replaced = new Set(Object.keys(headers).map((name) => name.toLowerCase()))
  const kept = Object.entries(call.headers).filter(([name]) => !replaced.has(name.toLowerCase()))
  call.headers = { ...Object.fromEntries(kept), ...headers }
}

async function createChatInput(
  adapter: AdapterContext,
  call: InSession & Selection,
  messageID = "",
): Promise<HookArguments<"chat.params">[0]> {
  const { sessionID, agent } = call
  const { provider, model } = await adapter.once(createModelFinder)(call.model)
  // The types promise `provider.info`, and the classic hosts pass the provider itself.
  const message = createUserInfo(sessionID, messageID, Date.now(), call)
  return { sessionID, agent, model, provider: { ...provider, info: provider }, message }
}

/** The host adds its own instructions last and insists on its own template, so `prompt` joins them. */
async function compacting(adapter: AdapterContext, request: AgentRequest): Promise<void> {
  const output: { context: unknown; prompt?: unknown } = { context: [] }
  await adapter.fire("experimental.session.compacting", { sessionID: request.sessionID }, output)
  const words = [text(output.prompt), ...(texts(output.context) ?? [])].filter(Boolean).join("\n\n")
  if (words) request.messages.push({ role: "user", content: [{ type: "text", text: words }] })
}

/** The host takes a title's model from the `title` agent, which is set here just before a title can be asked for. */
async function serveSmallModel(adapter: AdapterContext): Promise<void> {
  const { agent, session } = adapter.context
  let small: ModelRef | undefined
  await adapter.transform("small_model hook", agent, (agents) => {
    if (small && agents.get("title")) agents.update("title", (title) => Object.assign(title, { model: small }))
  })
  await session.hook("prompt", async ({ sessionID }) => {
    const { provider } = await adapter.once(createModelFinder)((await readSelection(adapter, sessionID)).model)
    const output = { model: undefined }
    await adapter.fire("experimental.provider.small_model", { provider }, output)
    const chosen = readModelRef(output.model)
    if (chosen?.id === small?.id && chosen?.providerID === small?.providerID) return
    small = chosen
    await agent.reload()
  })
}
