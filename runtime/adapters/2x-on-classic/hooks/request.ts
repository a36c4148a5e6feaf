import type { Hooks } from "@opencode-ai/plugin"
import type { UserMessage } from "@opencode-ai/sdk/v2"
import type { ClassicMessage } from "../../../convert/messages.ts"
import { GENERATION_KEYS } from "../../../convert/names.ts"
import type { AgentRequest } from "../../../opencode2/context.ts"
import { mergeHooks } from "../../../plugin/merge-hooks.ts"
import { EditLog, type LoggedMessage } from "../../../redaction/edit-log.ts"
import { editRequest } from "../../../redaction/model-requests.ts"
import { redactPriorSummary } from "../../../redaction/prior-summary.ts"
import type { Fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { createSystemEdit, listTexts, toParts } from "../workarounds/system-edit.ts"
import { createRequestEvent, type Definitions, type Request, type RequestEvent } from "./request-event.ts"
import { createTitleHooks } from "./title.ts"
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

/** The session hooks that hold a model request. */
export function createRequestHooks(adapter: AdapterContext): Hooks {
  return mergeHooks([createConversationHooks(adapter), createTitleHooks(adapter)])
}

/** `context` and `compaction` are one event each, which a classic host spreads over four hooks. */
function createConversationHooks(adapter: AdapterContext): Hooks {
  const { registry, names, report } = adapter
  if (!registry.has("session.context") && !registry.has("session.compaction")) return {}
  const compacting = new Set<string>()
  // By session for the latest step, and by session and agent too: a subagent may run inside its parent's session.
  const steps = new Recent<string, Step>(128)
  const findStep = (sessionID: string, agent: string): Step | undefined => steps.get(`${sessionID} ${agent}`)
  /** By session: makes the plugin's edit of the system prompt of the request that is being prepared. */
  const systemEdits = new Recent<string, (actual: string[]) => Promise<string[]>>(128)
  const definitions: Definitions = new Map()
  const described = new Map<string, string>()

  async function run(hook: RequestHook, request: Request): Promise<RequestEvent> {
    const made = createRequestEvent(request, definitions, names)
    await registry.run(hook, made.event)
    return made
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
    const made = await run(hook, { ...request, system: system.parts })
    made.commit()
    systemEdits.set(request.user.sessionID, async (actual) => {
      onSystem?.([...actual])
      const carried = system.applyTo(actual, made.event.system)
      return carried ?? listTexts((await run(hook, { ...request, history, system: toParts(actual) })).event.system)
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
      const request = { user: step.prompt.info as UserMessage, history: [step.prompt], system }
      if (!(await run("session.context", request)).event.tools[names.id(name)]) step.removed.add(name)
      step.known.add(name)
    }
    return step.removed.has(name)
  }

  async function beforeCompaction(prompt: ClassicMessage, history: ClassicMessage[]): Promise<void> {
    const { event } = await edit("session.compaction", {
      user: prompt.info as UserMessage,
      history,
      agent: "compaction",
    })
    if (event.result)
      report.problem("compaction-result", "it supplies its own summary; this host asks the model anyway")
  }

  /** OpenCode 2.x shows `compaction` the previous summary. Here that takes a call of its own, of which removals count. */
  async function showSummary(log: EditLog, messages: LoggedMessage[]): Promise<void> {
    const history = messages as unknown as ClassicMessage[]
    const request = { user: history[0]?.info as UserMessage, history, agent: "compaction", system: [] }
    const runHook = async (): Promise<void> => (await run("session.compaction", request)).commit()
    await log.record("history", () => messages, runHook)
  }

  const shared: Hooks = {
    async "chat.headers"({ sessionID, agent }, output) {
      if (agent !== "compaction" || !registry.has("session.compaction")) return
      const log = new EditLog()
      const transformer = { log, transform: (messages: LoggedMessage[]) => showSummary(log, messages) }
      editRequest(output, (request, original) =>
        redactPriorSummary(transformer, adapter.input.client, sessionID, request, original),
      )
    },
    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(sessionID)
      systemEdits.delete(sessionID)
    },
    async "experimental.chat.messages.transform"(_input, output) {
      const history = output.messages as unknown as ClassicMessage[]
      // A compaction with nothing old enough to summarise has an empty history, which names no session.
      if (!history.length) return void compacting.delete([...compacting].at(-1) ?? "")
      const isCompaction = compacting.delete(history[0]?.info.sessionID ?? "")
      const prompt = history.findLast(({ info }) => info.role === "user")
      if (prompt && registry.has(isCompaction ? "session.compaction" : "session.context")) {
        await (isCompaction ? beforeCompaction : beforeStep)(prompt, history)
      }
    },
    async "experimental.chat.system.transform"({ sessionID = "" }, { system }) {
      if (system[0]?.startsWith(TITLE_PROMPT)) return
      const texts = await systemEdits.get(sessionID)?.(system)
      if (texts) system.splice(0, system.length, ...texts)
    },
  }
  if (!registry.has("session.context")) return shared

  const perStep: Hooks = {
    async "tool.definition"({ toolID }, output) {
      if (toolID === "invalid") return
      definitions.set(toolID, {
        description: output.description,
        input: (output as { jsonSchema?: Fields }).jsonSchema,
      })
      output.description = described.get(toolID) ?? output.description
    },
    async "chat.params"({ sessionID, agent }, output) {
      const step = findStep(sessionID, agent)
      if (!step) return
      for (const [key, value] of Object.entries(step.options)) {
        const field = GENERATION_KEYS.find(([, option]) => option === key)?.[0]
        if (field) (output as Fields)[field] = value
        else output.options[key] = value
      }
    },
  }
  const listed = (sessionID: string, agent: string): Iterable<string> => findStep(sessionID, agent)?.removed ?? []
  return mergeHooks([shared, perStep, createWithholdingHooks(adapter, { listed, refuses })])
}
