import type { Hooks } from "@opencode-ai/plugin"
import type { UserMessage } from "@opencode-ai/sdk/v2"
import { mergeHooks } from "../merge-hooks.ts"
import type { AgentRequest, Fields } from "../v2/context.ts"
import { GENERATION_KEYS } from "../v2/names.ts"
import { Recent } from "../v2/recent.ts"
import type { Bridge } from "./bridge.ts"
import { type ClassicMessage, noteMessage } from "./messages.ts"
import { type Definitions, type Request, type RequestEvent, requestEventOf } from "./request-event.ts"
import { systemEditOf, textsOf } from "./system-edit.ts"
import { withholdingHooks } from "./withholding.ts"

/** What a `context` event decided, kept for the classic hooks that follow it in the same step. */
interface Step {
  options: Fields
  /** The tools that the plugin was shown, and those that it took out. */
  known: Set<string>
  removed: Set<string>
  /** The user's message, where the plugin looked at the tools. */
  prompt?: ClassicMessage
  /** Present until the request is made. */
  editSystem?(actual: string[]): Promise<string[]>
  /** The host's own system prompt, and the plugin's additions that went into it, when the host last showed it. */
  system?: { shown: string[]; added: string[] }
}

/** `system.transform` names no agent, and fires for a title at the same time as for the first step. */
const TITLE_PROMPT = "You are a title generator"

/** The session hooks `context` and `compaction`. Each is one event, which a classic host spreads over four hooks. */
export function requestHooks(bridge: Bridge): Hooks {
  const { registry, names, report, guest } = bridge
  if (!registry.has("session.context") && !registry.has("session.compaction")) return {}
  const compacting = new Set<string>()
  // By session for the latest step, and by session and agent too: a subagent may run inside its parent's session.
  const steps = new Recent<string, Step>(128)
  const stepOf = (sessionID: string, agent: string): Step | undefined => steps.get(`${sessionID} ${agent}`)
  const definitions: Definitions = new Map()
  const described = new Map<string, string>()

  async function run(hook: "session.context" | "session.compaction", request: Request): Promise<RequestEvent> {
    const made = requestEventOf(request, definitions, names)
    await registry.run(hook, made.event)
    return made
  }

  async function beforeStep(prompt: ClassicMessage, history: ClassicMessage[]): Promise<void> {
    const user = prompt.info as UserMessage
    const system = stepOf(user.sessionID, user.agent)?.system
    const edit = systemEditOf(system?.shown)
    const original = [...history]
    const { event, commit, editedTools } = await run("session.context", { user, history, system: edit.parts })
    commit()
    const tools = editedTools()
    const added = edit.added(event.system)
    const known = new Set(definitions.keys())
    const step: Step = { options: event.options, known, removed: editTools(tools), prompt: tools && prompt, system }
    step.editSystem = async (actual) => {
      step.system = { shown: [...actual], added }
      const carried = edit.applyTo(actual, event.system)
      if (carried) return carried
      return textsOf((await run("session.context", { user, history: original, system: partsOf(actual) })).event.system)
    }
    steps.set(user.sessionID, step).set(`${user.sessionID} ${user.agent}`, step)

    const isFirst = !system && original.every(({ info }) => info.role === "user")
    const unsent = added.filter((text) => !system?.added.includes(text))
    if (guest.host.quirks.cachesSystemPrompt && !isFirst && unsent.length) history.push(reminder(unsent, original))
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
      const system = partsOf(step.system?.shown ?? [])
      const request = { user: step.prompt.info as UserMessage, history: [step.prompt], system }
      if (!(await run("session.context", request)).event.tools[names.id(name)]) step.removed.add(name)
      step.known.add(name)
    }
    return step.removed.has(name)
  }

  async function beforeCompaction(prompt: ClassicMessage, history: ClassicMessage[]): Promise<void> {
    const edit = systemEditOf(undefined)
    const request = { user: prompt.info as UserMessage, history, system: edit.parts, agent: "compaction" }
    const { event, commit } = await run("session.compaction", request)
    commit()
    const added = edit.added(event.system)
    if (added.length) history.push(reminder(added, [prompt]))
    if (event.result)
      report.problem("compaction-result", "it supplies its own summary; this host asks the model anyway")
  }

  const shared: Hooks = {
    "experimental.session.compacting": async ({ sessionID }) => void compacting.add(sessionID),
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
    async "experimental.chat.system.transform"({ sessionID = "" }, { system }) {
      if (system[0]?.startsWith(TITLE_PROMPT)) return
      const texts = await steps.get(sessionID)?.editSystem?.(system)
      if (texts) system.splice(0, system.length, ...texts)
    },
    async "chat.params"({ sessionID, agent }, output) {
      const step = stepOf(sessionID, agent)
      if (!step) return
      step.editSystem = undefined
      for (const [key, value] of Object.entries(step.options)) {
        const field = GENERATION_KEYS.find(([, option]) => option === key)?.[0]
        if (field) (output as Fields)[field] = value
        else output.options[key] = value
      }
    },
  }
  const listed = (sessionID: string, agent: string): Iterable<string> => stepOf(sessionID, agent)?.removed ?? []
  return mergeHooks([shared, perStep, withholdingHooks(bridge, { listed, refuses })])
}

function partsOf(texts: string[]): AgentRequest["system"] {
  return texts.map((text) => ({ type: "text", text }))
}

function reminder(texts: string[], history: ClassicMessage[]): ClassicMessage {
  return noteMessage(`<system-reminder>\n${texts.join("\n\n")}\n</system-reminder>`, history)
}
