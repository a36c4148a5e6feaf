import type { Hooks } from "@opencode-ai/plugin"
import type { Model, UserMessage } from "@opencode-ai/sdk/v2"
import type { ClassicMessage } from "../../../convert/messages.ts"
import type { AgentRequest } from "../../../opencode2/context.ts"
import { mergeHooks } from "../../../plugin/merge-hooks.ts"
import { EditLog, type LoggedMessage } from "../../../redaction/edit-log.ts"
import { editRequest } from "../../../redaction/model-requests.ts"
import { redactPriorSummary } from "../../../redaction/prior-summary.ts"
import { refill } from "../../../util/in-place.ts"
import { changes, type Fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { ASIDE_PROMPT, isAside } from "../shapes/asides.ts"
import { createRequestKinds } from "../workarounds/request-kinds.ts"
import { createSystemEdit, listTexts, toParts } from "../workarounds/system-edit.ts"
import { applyOptions, createRequestEvent, type Definitions, type Request, type RequestEvent } from "./request-event.ts"
import { createTitleHooks } from "./title.ts"
import type { Tools } from "./tools.ts"
import { createWithholdingHooks } from "./withholding.ts"

/** What a `context` event decided, kept for the classic hooks that follow it in the same step. */
interface Step {
  options: Fields
  /** The tools that the plugin was shown, and those that it took out. */
  known: Set<string>
  removed: Set<string>
  /** The user's message, where the plugin looked at the tools. */
  prompt?: ClassicMessage
  /** The host's own system prompt, when the host last showed it. */
  system?: string[]
}

type RequestHook = "session.context" | "session.compaction"

/** `system.transform` names no agent, and fires for a title at the same time as for the first step. */
const TITLE_PROMPT = "You are a title generator"

/** A classic host asks for no longer an answer, whatever the model can give. */
const MAX_TOKENS = 32_000

/** The session hooks that hold a model request. */
export function createRequestHooks(adapter: AdapterContext, tools: Tools): Hooks {
  return mergeHooks([createConversationHooks(adapter, tools), createTitleHooks(adapter)])
}

/** `context` and `compaction` are one event each, which a classic host spreads over four hooks. */
function createConversationHooks(adapter: AdapterContext, { schemas }: Tools): Hooks {
  const { registry, names, report, services } = adapter
  if (!registry.has("session.context") && !registry.has("session.compaction")) return {}
  const kinds = createRequestKinds()
  const compacting = new Set<string>()
  // By session for the latest step, and by session and agent too: a subagent may run inside its parent's session.
  const steps = new Recent<string, Step>(128)
  const findStep = (sessionID: string, agent: string): Step | undefined => steps.get(`${sessionID} ${agent}`)
  /** By session: makes the plugin's edit of the system prompt of the request that is being prepared. */
  const systemEdits = new Recent<string, (actual: string[]) => Promise<string[]>>(128)
  /** By session: what the `compaction` hook decided for the summary that is being made. */
  const summaries = new Recent<string, { options: Fields; text?: string }>(128)
  const definitions: Definitions = new Map()
  const described = new Map<string, string>()

  async function run(hook: RequestHook, request: Request): Promise<RequestEvent> {
    const made = createRequestEvent(request, definitions, names)
    await registry.run(hook, made.event)
    return made
  }

  async function findLimit({ model: { providerID, modelID } }: UserMessage): Promise<number | undefined> {
    if (!services.has("Provider")) return undefined
    const model = await services
      .run<Model>(services.get("Provider").getModel(providerID, modelID))
      .catch(() => undefined)
    return model && Math.min(model.limit.output || MAX_TOKENS, MAX_TOKENS)
  }

  /** Runs a hook on the host's history, and keeps its edit of the system prompt until the host shows that. */
  async function edit(
    hook: RequestHook,
    request: Omit<Request, "system">,
    expected?: string[],
    onSystem?: (actual: string[]) => void,
  ): Promise<RequestEvent> {
    const system = createSystemEdit(expected)
    const history = [...request.history]
    const maxTokens = await findLimit(request.user)
    const made = await run(hook, { ...request, maxTokens, system: system.parts })
    made.commit()
    made.event.options = changes({ maxTokens }, made.event.options)
    systemEdits.set(request.user.sessionID, async (actual) => {
      onSystem?.([...actual])
      const carried = system.applyTo(actual, made.event.system)
      return (
        carried ??
        listTexts((await run(hook, { ...request, history, maxTokens, system: toParts(actual) })).event.system)
      )
    })
    return made
  }

  async function beforeStep(prompt: ClassicMessage, history: ClassicMessage[]): Promise<void> {
    const user = prompt.info as UserMessage
    const system = findStep(user.sessionID, user.agent)?.system
    const { event, editedTools } = await edit("session.context", { user, history }, system, (actual) => {
      step.system = actual
    })
    const tools = editedTools()
    const known = new Set(definitions.keys())
    const step: Step = { options: event.options, known, removed: editTools(tools), prompt: tools && prompt, system }
    steps.set(user.sessionID, step).set(`${user.sessionID} ${user.agent}`, step)
  }

  /** The host has already read this step's tool definitions, so a new description shows from the next step on. */
  function editTools(tools: AgentRequest["tools"] | undefined): Set<string> {
    const removed = new Set<string>()
    described.clear()
    if (!tools) return removed
    for (const [name, { description }] of definitions) {
      const tool = tools[names.id(name)]
      if (!tool) removed.add(name)
      else if (tool.description !== description) described.set(name, tool.description)
    }
    if (Object.keys(tools).length > definitions.size - removed.size) {
      report.problem("context-adds-tool", "it adds or renames a tool for one request, which this host cannot do")
    }
    return removed
  }

  /** An MCP tool is first seen when it is called. The plugin is asked then whether it would have left it in. */
  async function refuses(sessionID: string, name: string): Promise<boolean> {
    const step = steps.get(sessionID)
    if (!step?.prompt || name === "invalid") return false
    if (!step.known.has(name)) {
      if (!definitions.has(name)) definitions.set(name, { description: "" })
      const system = toParts(step.system ?? [])
      const user = step.prompt.info as UserMessage
      const request = { user, history: [step.prompt], system, maxTokens: await findLimit(user) }
      if (!(await run("session.context", request)).event.tools[names.id(name)]) step.removed.add(name)
      step.known.add(name)
    }
    return step.removed.has(name)
  }

  async function beforeCompaction(prompt: ClassicMessage, history: ClassicMessage[]): Promise<void> {
    const { event } = await edit("session.compaction", { user: prompt.info as UserMessage, history })
    summaries.set(event.sessionID, { options: event.options, text: event.result?.summary })
  }

  /** OpenCode 2.x shows `compaction` the previous summary. Here that takes a call of its own, of which removals count. */
  async function showSummary(log: EditLog, messages: LoggedMessage[]): Promise<void> {
    const history = messages as unknown as ClassicMessage[]
    const request = { user: history[0]?.info as UserMessage, history, system: [] }
    const runHook = async (): Promise<void> => (await run("session.compaction", request)).commit()
    await log.record("history", () => messages, runHook)
  }

  const shared: Hooks = {
    async "chat.headers"(chat, output) {
      const { sessionID } = chat
      if (kinds.find(chat) !== "compaction" || !registry.has("session.compaction")) return
      // The host asks its model in any case. Where the plugin has a summary, the model is told nothing of the session.
      if (summaries.get(sessionID)?.text !== undefined) {
        return editRequest(
          output,
          async ({ messages }) => void refill(messages, [{ role: "user", content: 'Reply only "Done."' }]),
        )
      }
      // MiMo has the previous summary among the messages, which the hook has seen.
      if (chat.agent !== "compaction") return
      const log = new EditLog()
      const transformer = { log, transform: (messages: LoggedMessage[]) => showSummary(log, messages) }
      editRequest(output, (request, original) =>
        redactPriorSummary(transformer, adapter.input.client, sessionID, request, original),
      )
    },
    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(sessionID)
      systemEdits.delete(sessionID)
      summaries.delete(sessionID)
    },
    async "chat.params"(chat, output) {
      const kind = kinds.find(chat)
      const request = kind === "compaction" ? summaries.get(chat.sessionID) : findStep(chat.sessionID, chat.agent)
      if (request && kind !== "generate") applyOptions(request.options, output)
    },
    async "experimental.chat.messages.transform"(_input, output) {
      const history = output.messages as unknown as ClassicMessage[]
      // A compaction with nothing old enough to summarise has an empty history, which names no session.
      if (!history.length) return void compacting.delete([...compacting].at(-1) ?? "")
      if (isAside(history.at(-1)?.info)) return
      const isCompaction = compacting.delete(history[0]?.info.sessionID ?? "")
      const prompt = history.findLast(({ info }) => info.role === "user")
      if (prompt && registry.has(isCompaction ? "session.compaction" : "session.context")) {
        await (isCompaction ? beforeCompaction : beforeStep)(prompt, history)
      }
    },
    async "experimental.chat.system.transform"({ sessionID = "" }, { system }) {
      if (system[0]?.startsWith(TITLE_PROMPT) || system[0]?.startsWith(ASIDE_PROMPT)) return
      const texts = await systemEdits.get(sessionID)?.(system)
      if (texts) system.splice(0, system.length, ...texts)
    },
  }
  if (registry.has("session.compaction")) {
    shared["experimental.text.complete"] = async ({ sessionID: id, messageID }, output) => {
      const text = summaries.get(id)?.text
      if (text === undefined) return
      summaries.delete(id)
      // The compaction may have failed, and then this is a text of the next step.
      const { info } = await adapter.host.call<ClassicMessage>((client) =>
        client.session.message({ path: { id, messageID } }),
      )
      if (info.summary === true) output.text = text
    }
  }
  if (!registry.has("session.context")) return mergeHooks([kinds.hooks, shared])

  const perStep: Hooks = {
    async "tool.definition"({ toolID }, output) {
      if (toolID === "invalid") return
      definitions.set(toolID, {
        description: output.description,
        input: schemas.get(toolID) ?? (output as { jsonSchema?: Fields }).jsonSchema,
      })
      output.description = described.get(toolID) ?? output.description
    },
  }
  const listed = (sessionID: string, agent: string): Iterable<string> => findStep(sessionID, agent)?.removed ?? []
  return mergeHooks([kinds.hooks, shared, perStep, createWithholdingHooks(adapter, { listed, refuses })])
}
