import type { Model } from "@opencode-ai/sdk/v2"
import { isNotice } from "../../../convert/history/as-classic.ts"
import type { Selection } from "../../../convert/messages.ts"
import { readModelRef } from "../../../convert/models.ts"
import { GENERATION_KEYS } from "../../../convert/names.ts"
import type { InSession, ModelRef, ModelRequest, SessionHooks } from "../../../opencode2/context.ts"
import { shared } from "../../../process/shared-state.ts"
import { amount, changes, fields, json, merged, textFields, texts } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext, HookArguments } from "../context.ts"
import { createModelFinder } from "../shapes/models.ts"
import { getNotes } from "../shapes/notes.ts"
import { findPrompt, type RequestKind } from "../shapes/prompts.ts"
import { readSelection } from "../shapes/sessions.ts"
import { createOptionSender } from "../workarounds/unknown-options.ts"

type SystemPart = ModelRequest["system"][number]

type ChatInput = HookArguments<"chat.params">[0]
type Call = InSession & Partial<Selection> & { model: ModelRef }

const DEFAULT_TITLE = /^New session - \d{4}-/
/** What OpenCode 1.x asks for at most. */
const MOST_OUTPUT_TOKENS = 32_000
const KINDS = { context: "primary", compaction: "compaction", generate: "generate", title: "title" } as const

/** The hooks that shape a model request. As on a classic host, titles and summaries pass through them too. */
export async function serveRequestHooks(adapter: AdapterContext): Promise<void> {
  const { hooks } = adapter
  const { hook } = adapter.context.session
  // By session and kind: what `chat.params` was given for the request that is being prepared.
  const inputs = new Recent<string, ChatInput>(64)

  async function shape(request: ModelRequest & { result?: unknown }, kind: RequestKind): Promise<void> {
    // With a result, the request is not sent.
    if (request.result) return
    if (hooks["experimental.chat.system.transform"]) await transformSystem(adapter, request)
    if (!hooks["chat.params"]) return
    const input = await createChatInput(adapter, request, kind)
    if (hooks["chat.headers"]) inputs.set(`${request.sessionID} ${kind}`, input)
    await runChatParams(adapter, request, kind, input)
  }

  for (const name of ["context", "compaction", "generate", "title"] as const) {
    await hook(name, (request) => shape(request, KINDS[name]))
  }
  if (hooks["chat.headers"]) {
    await hook("model.request", async (call) => {
      const key = `${call.sessionID} ${call.kind}`
      const input = inputs.get(key) ?? (await createChatInput(adapter, call, call.kind))
      inputs.delete(key)
      await runChatHeaders(adapter, call, input)
    })
  }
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

async function runChatParams(
  adapter: AdapterContext,
  request: ModelRequest,
  kind: RequestKind,
  input: ChatInput,
): Promise<void> {
  const { temperature, topP, topK, maxTokens, ...options } = request.options
  const { limit, api } = input.model as Model
  // The host sets no limit for a title, and plugins reckon with this one.
  const maxOutputTokens = maxTokens ?? Math.min(limit.output || MOST_OUTPUT_TOKENS, MOST_OUTPUT_TOKENS)
  const output = { temperature, topP, topK, maxOutputTokens, options: merged(options) }
  await adapter.fire("chat.params", input, output)
  const settings = GENERATION_KEYS.map(([classic, key]) => [key, amount(fields(output)[classic])])
  const kept = output.maxOutputTokens === maxOutputTokens ? { maxTokens } : {}
  request.options = json({ ...fields(output.options), ...Object.fromEntries(settings), ...kept })
  const changed = Object.keys(changes(options, fields(output.options))).map((key) => [key, request.options[key]])
  await adapter.once(createOptionSender)(
    { sessionID: request.sessionID, kind, npm: api.npm },
    Object.fromEntries(changed),
  )
}

async function runChatHeaders(
  adapter: AdapterContext,
  call: SessionHooks["model.request"],
  input: ChatInput,
): Promise<void> {
  const output = { headers: {} }
  await adapter.fire("chat.headers", input, output)
  const headers = textFields(output.headers)
  const replaced = new Set(Object.keys(headers).map((name) => name.toLowerCase()))
  const kept = Object.entries(call.headers).filter(([name]) => !replaced.has(name.toLowerCase()))
  call.headers = { ...Object.fromEntries(kept), ...headers }
}

/** On a classic host, a title and a summary are the work of agents with those names, for the session's own prompt. */
async function createChatInput(adapter: AdapterContext, call: Call, sentAs: RequestKind): Promise<ChatInput> {
  const { sessionID } = call
  const kind = sentAs === "generate" && getNotes(adapter, sessionID).summaryPrompt ? "compaction" : sentAs
  const isSide = kind === "title" || kind === "compaction"
  const selection = isSide || !call.agent ? await readSelection(adapter, sessionID) : { ...call, agent: call.agent }
  const { provider, model } = await adapter.once(createModelFinder)(call.model)
  const message = await findPrompt(adapter, sessionID, selection, kind)
  // The types promise `provider.info`, and the classic hosts pass the provider itself.
  const both = Object.defineProperty({ ...provider }, "info", { value: provider })
  return { sessionID, agent: isSide ? kind : selection.agent, model, provider: both, message }
}

/** The host takes a title's model from the `title` agent, which is set here just before a title can be asked for. */
async function serveSmallModel(adapter: AdapterContext): Promise<void> {
  const { agent, session } = adapter.context
  let small: ModelRef | undefined
  await adapter.transform("small_model hook", agent, (agents) => {
    if (small && agents.get("title")) agents.update("title", (title) => Object.assign(title, { model: small }))
  })
  await session.hook("prompt", async ({ sessionID }) => {
    const { parentID, title } = await session.get({ sessionID })
    if (parentID || (title && !DEFAULT_TITLE.test(title))) return
    const { provider } = await adapter.once(createModelFinder)((await readSelection(adapter, sessionID)).model)
    const output = { model: undefined }
    await adapter.fire("experimental.provider.small_model", { provider }, output)
    const chosen = readModelRef(output.model)
    if (chosen?.id === small?.id && chosen?.providerID === small?.providerID) return
    small = chosen
    await agent.reload()
  })
}
