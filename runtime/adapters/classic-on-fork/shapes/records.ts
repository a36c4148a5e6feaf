import type { HostProfile } from "../../../../profiles/types.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { overwrite } from "../../../util/in-place.ts"
import { type Fields, isRecord, fields as record } from "../../../util/plain.ts"
import { isSubagent, toHostID } from "../subagents/ids.ts"
import type { Sessions } from "../subagents/sessions.ts"
import { showDiffs } from "./diffs.ts"
import { both, fields, keyed, type Lens, list, name, overlay, plain, type View } from "./lens.ts"
import type { Names, TodoSource } from "./names.ts"
import { showPluginList } from "./plugin-list.ts"
import { hasOwnResult, showResult } from "./results.ts"
import { chooseTextLens, showSubagentResult } from "./subagent-result.ts"
import { type Step, type Todo, todosAfter } from "./todos.ts"

/** Where tool and agent names occur in the records that a host and a plugin exchange. */
export interface Shapes {
  /** Any record that names an agent or holds tool rules: a message's info, a session, a prompt, a command. */
  info: Lens
  agent: Lens
  /** A command, or the event that it has run. */
  command: Lens
  config: Lens
  session: Lens
  /** The result of a call, given in OpenCode's form, or the state of its part. */
  result(tool: string, args: Fields): Lens
  /** Whether that lens has work for a tool whose calls need no translation. */
  showsResult(tool: string): boolean
  /** A permission request. */
  request: Lens
  /** A part of a message. A tracker call is applied to `before`. */
  part(before?: Todo[]): Lens
  /** A record with `info`, `message` or `parts`. The tracker calls of one lens add up, so each use needs its own. */
  message(): Lens
  messages(): Lens
}

export function createShapes(names: Names, host: HostProfile, sessions?: Sessions): Shapes {
  const { quirks } = host
  const agentName = name(names.agents)
  const toolName = name(names.tools)
  const toolKeys = keyed(names.tools)

  /** One permission's name, a list of rules, or the record form of a config. */
  const permission: Lens = (value) => {
    const chooseLens = (each: unknown): Lens => (typeof each === "string" ? toolName : toolKeys)
    const view = Array.isArray(value) ? rules(value) : chooseLens(value)(value)
    return {
      shown: view.shown,
      back(edited) {
        if (Array.isArray(edited)) return storeRules(edited)
        return (typeof edited === typeof value ? view : chooseLens(edited)(undefined)).back(edited)
      },
    }
  }
  const rules = list(fields({ permission: toolName }))
  const storeRules = (edited: unknown[]): unknown[] =>
    edited.flatMap((rule) =>
      isRecord(rule) && typeof rule.permission === "string"
        ? names.tools.store(rule.permission).map((each) => ({ ...rule, permission: each }))
        : [rule],
    )

  const agentFields: Record<string, Lens> = names.translatesAgents
    ? { agent: agentName, mode: agentName, command: name(names.commands) }
    : {}
  const toolFields: Record<string, Lens> = names.translatesTools ? { tools: toolKeys, permission } : {}
  const diffFields: Record<string, Lens> = quirks.keepsGitPatches ? { summary: fields({ diffs: showDiffs }) } : {}
  const namedInfo = fields({ ...agentFields, ...toolFields, ...diffFields })
  /** MiMo leaves a message that has failed without `time.completed`, which plugins wait for. */
  const withEnd: Lens = (value) => {
    const { id, error, time } = record(value)
    const completed = error && isRecord(time) && !time.completed && sessions?.readLastChange(String(id))
    return completed ? fields({ time: overlay({ completed }) })(value) : plain(value)
  }
  const info = sessions ? both(namedInfo, withEnd) : namedInfo
  const mention = fields({ name: agentName })

  function createPartLens(todos: (state: Fields) => TodoSource): Lens {
    return (part) => {
      if (!isRecord(part)) return { shown: part, back: storeNewPart }
      if (part.type === "agent") return mention(part)
      if (part.type === "subtask") return info(part)
      const text = part.type === "text" && sessions && chooseTextLens(part, sessions)
      if (text) return fields({ text })(part)
      return (part.type === "tool" && isRecord(part.state) && showToolPart(part, part.state, todos)) || plain(part)
    }
  }

  function showToolPart(part: Fields, state: Fields, todos: (state: Fields) => TodoSource): View | undefined {
    const tool = String(part.tool)
    const untranslated = showsResult(tool) &&
      "output" in state && { name: tool, ...plain(state.input), shown: record(state.input) }
    const call = names.call(tool, state.input, todos(state)) ?? untranslated
    if (!call) return undefined
    const withInput: Lens = () => ({ shown: call.shown, back: call.back })
    const view = both(fields({ input: withInput }), result(call.name, call.shown))(state)
    const shown = { ...part, tool: call.name, state: view.shown }
    const back = (edited: unknown): unknown => {
      if (!isRecord(edited) || edited.tool !== call.name || !isRecord(edited.state)) return storeNewPart(edited)
      const stored = { ...edited, tool: part.tool, state: view.back(edited.state) }
      return edited === shown ? overwrite(part, stored) : stored
    }
    return { shown, back }
  }

  function storeNewPart(part: unknown): unknown {
    if (!isRecord(part)) return part
    if (part.type === "agent") return mention(undefined).back(part)
    if (part.type === "subtask") return info(undefined).back(part)
    if (part.type !== "tool" || !isRecord(part.state) || !isRecord(part.state.input)) return part
    const call = names.hostCall(String(part.tool), part.state.input)
    return { ...part, tool: call.name, state: { ...part.state, input: call.args } }
  }

  function message(): Lens {
    const done: Step[] = []
    const part = createPartLens((state) => (operation) => {
      const earlier = done.length
      const step = { operation, result: state.output }
      if (state.status === "completed") done.push(step)
      return () => todosAfter([], [...done.slice(0, earlier), step])
    })
    const named = fields({ ...agentFields, ...toolFields, info, message: info, parts: list(part) })
    return sessions ? both(named, inChildSession) : named
  }

  /** A subagent's message has the id of its child session, and so may one that a plugin adds. */
  const inChildSession: Lens = (value) => {
    const { sessionID, agentID } = record(record(value).info ?? record(value).message)
    if (value !== undefined && !isSubagent(sessionID, agentID)) return plain(value)
    const show = (id: string): string => sessions?.findOwner(id, agentID) ?? id
    const owned = fields({ sessionID: name({ show, store: (id) => [toHostID(id)] }) })
    return fields({ info: owned, message: owned, parts: list(owned) })(value)
  }

  const completeSession: Lens = (value) => overlay((isRecord(value) && sessions?.findMissing(value)) || {})(value)

  const withCommand: Lens = (value) => {
    const { permission, metadata, tool } = record(value)
    if (permission !== CLASSIC_TOOLS.shell || record(metadata).command) return plain(value)
    const { command } = sessions?.readArguments(record(tool)) ?? {}
    return fields({ metadata: overlay({ command }) })(value)
  }

  function showsResult(tool: string): boolean {
    return quirks.ownResultForms === true && hasOwnResult(tool) && names.isBuiltin(tool)
  }

  function result(tool: string, args: Fields): Lens {
    if (tool === CLASSIC_TOOLS.subagent) return showSubagentResult(args, sessions)
    return showsResult(tool) ? showResult(tool, args) : plain
  }

  return {
    info,
    session: both(info, completeSession),
    request: both(info, withCommand),
    result,
    showsResult,
    agent: fields({ name: agentName, ...toolFields }),
    command: fields({ name: name(names.commands), ...agentFields }),
    config: fields({
      ...(!host.reference && { plugin: showPluginList(host), plugin_origins: showPluginList(host) }),
      ...toolFields,
      agent: keyed(names.agents, fields(toolFields)),
      ...(names.translatesAgents && {
        default_agent: agentName,
        command: keyed(names.commands, fields({ agent: agentName })),
      }),
    }),
    part: (before = []) =>
      createPartLens((state) => (operation) => () => todosAfter(before, [{ operation, result: state.output }])),
    message,
    messages: () => list(message(), (each) => isRecord(each.info) && each.info.id),
  }
}
