import { randomUUID } from "node:crypto"
import type * as Classic from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { toRequestMessages } from "../../../convert/history/as-2x.ts"
import type { ClassicMessage } from "../../../convert/messages.ts"
import { toClassicModelRef } from "../../../convert/models.ts"
import { toOutcomeText } from "../../../convert/results.ts"
import type { Context, ModelRef, RequestMessage, SessionHooks } from "../../../opencode2/context.ts"
import { createToolNames } from "../../../tools/names.ts"
import { type Fields, fields } from "../../../util/plain.ts"
import type { Prompts } from "../client/prompts.ts"
import type { AdapterContext } from "../context.ts"
import type { Tools } from "../hooks/tools.ts"
import { ASIDE_PREFIX, ASIDE_PROMPT } from "../shapes/asides.ts"
import { createTaggedError } from "../shapes/errors.ts"
import { listTexts, toParts } from "../workarounds/system-edit.ts"

interface LanguageModel {
  provider: string
  doStream(options: Fields): Promise<{ stream: AsyncIterable<Fields> }>
}

/** Asks the host's own model, with its login, and stores nothing. */
export async function generateText(
  adapter: AdapterContext,
  { prompt, model: ref }: Parameters<Context["generate"]["text"]>[0],
  signal?: AbortSignal,
): Promise<{ text: string }> {
  const { services } = adapter
  const model = await findModel(adapter, ref)
  const language = await services.run<LanguageModel>(services.get("Provider").getLanguage(model))
  const options = { ...model.options, ...model.variants?.[ref?.variant ?? ""] }
  // The endpoint of a ChatGPT login refuses a request without these.
  const own = model.providerID === "openai" ? { store: false, instructions: "Answer the user.", ...options } : options
  const { stream } = await language.doStream({
    prompt: [{ role: "user", content: [{ type: "text", text: prompt }] }],
    maxOutputTokens: Math.min(model.limit.output, 32_000) || undefined,
    providerOptions: { [language.provider.split(".")[0] as string]: own },
    headers: { ...model.headers, "x-opencode-session": `ses_${randomUUID()}` },
    abortSignal: signal,
  })
  const parts: Fields[] = []
  for await (const part of stream) parts.push(part)
  return readAnswer(parts)
}

/** A classic host's models only chat. */
export async function refuseGeneration(adapter: AdapterContext, capability: string, ref: ModelRef): Promise<never> {
  const { providerID, id: modelID } = await findModel(adapter, ref)
  const message = `ctx.experimental.generate has no ${capability} model here: ${providerID}/${modelID} is used for chat`
  adapter.report.problem(`absent:ctx.experimental.generate ${capability}`, message)
  throw createTaggedError("Generate.UnsupportedModelError", message, { providerID, modelID, capability })
}

/** Asks a session's model about its conversation, and leaves the session as it was. */
export async function generateInSession(
  adapter: AdapterContext,
  { prompts, tools }: { prompts: Prompts; tools: Tools },
  { sessionID, prompt }: Parameters<Context["session"]["generate"]>[0],
  signal?: AbortSignal,
): Promise<{ text: string }> {
  const { services, names, peers, plugin } = adapter
  const selection = await prompts.peekSelection(sessionID)
  const agents = services.get("Agent")
  const model = await findModel(adapter, selection.model)
  const ref = selection.model ?? { providerID: model.providerID, id: model.id }
  const aliases = plugin.host.agents?.aliases
  const agentID = selection.agent ?? (await services.run<string>(agents.defaultAgent()))
  const agent = await services.run<Classic.Agent>(agents.get(aliases?.[agentID] ?? agentID))
  const id = ASIDE_PREFIX + randomUUID()
  const user = {
    id,
    sessionID,
    role: "user",
    agent: agent.name,
    model: toClassicModelRef(ref),
    time: { created: Date.now() },
  }

  // What a classic plugin removes from a conversation must reach no model. Such hooks take the host's own records.
  const question = { info: user, parts: [{ id: `prt_${id}`, sessionID, messageID: id, type: "text", text: prompt }] }
  const stored = await services.run<ClassicMessage[]>(services.get("Session").messages({ sessionID }))
  const summary = stored.findLastIndex(
    ({ info }) => info.role === "assistant" && info.summary && info.finish && !info.error,
  )
  const history = { messages: [...stored.slice(Math.max(0, summary - 1)), question] as ClassicMessage[] }
  await services.run(services.get("Plugin").trigger("experimental.chat.messages.transform", {}, history))

  const own = createToolNames(plugin.host)
  const throughClassic = {
    ...names,
    id: (name: string) => names.id(own.classicName(name)),
    input: (name: string, args: unknown) => names.input(own.classicName(name), own.classicArgs(name, fields(args))),
  }
  const event: SessionHooks["generate"] = {
    sessionID,
    agent: agentID,
    model: ref,
    system: toParts([agent.prompt ?? ""]),
    messages: toRequestMessages(history.messages, throughClassic).map((each) =>
      each.id === id ? { role: each.role, content: each.content } : each,
    ),
    // As on 2.x, none of them can be called.
    tools: Object.fromEntries(
      (await tools.list()).map(({ id, description, input }) => [
        id,
        { description, input: (tools.schemas.get(names.classicName(id)) ?? input) as Fields },
      ]),
    ),
    options: {},
  }
  for (const { registry } of peers.plugins) await registry.run("session.generate", event)

  const { temperature = agent.temperature, topP = agent.topP, maxTokens, ...options } = event.options
  const stream = services.get("LLM").stream({
    user,
    sessionID,
    model: {
      ...model,
      capabilities: {
        ...model.capabilities,
        temperature: model.capabilities.temperature || "temperature" in event.options,
      },
      limit: { ...model.limit, output: maxTokens ?? model.limit.output },
    },
    agent: {
      ...agent,
      prompt: [ASIDE_PROMPT, ...listTexts(event.system)].join("\n"),
      temperature,
      topP,
      options: { ...agent.options, ...options },
    },
    system: [],
    messages: event.messages.flatMap(toSdkMessage),
    tools: {},
  })
  const { collect } = await import("../host/effects.ts")
  return readAnswer(await services.run<Fields[]>(collect(stream), signal))
}

async function findModel({ host, services }: AdapterContext, ref?: ModelRef | null): Promise<Classic.Model> {
  await host.whenLoaded()
  const provider = services.get("Provider")
  const { providerID, modelID } = ref
    ? toClassicModelRef(ref)
    : await services.run<Classic.UserMessage["model"]>(provider.defaultModel())
  return services.run<Classic.Model>(provider.getModel(providerID, modelID)).catch(() => {
    throw createTaggedError("Generate.ModelNotFoundError", `Model not found: ${providerID}/${modelID}`, {
      providerID,
      modelID,
    })
  })
}

/** No tools are offered, and some providers refuse calls to tools that they do not know, so calls are told as text. */
function toSdkMessage({ role, content }: RequestMessage): Fields[] {
  const texts = content.flatMap((part) => {
    if (part.type === "tool-call") return `[Called ${part.name} with ${JSON.stringify(part.input)}]`
    if (part.type === "tool-result") return `[Result of ${part.name}]\n${toOutcomeText(part.result)}`
    return part.type === "text" ? part.text : []
  })
  return texts.length ? [{ role: role === "assistant" ? role : "user", content: texts.join("\n") }] : []
}

/** A provider's parts and the host's own have different names for the same things. */
function readAnswer(parts: Fields[]): { text: string } {
  const failure = parts.find(({ type }) => type === "error" || type === "provider-error")
  if (failure) throw createTaggedError("Generate.ProviderRequestError", getMessage(failure.error ?? failure.message))
  return { text: parts.map((part) => (part.type === "text-delta" ? (part.delta ?? part.text) : "")).join("") }
}
