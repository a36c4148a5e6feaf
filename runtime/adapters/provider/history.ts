import { CLASSIC_TOOLS, readOperation } from "../../tools/names.ts"
import type { Fields } from "../../util/plain.ts"
import { keepForm, toArgs } from "./arguments/align.ts"
import { withoutDescription } from "./arguments/description.ts"
import type { Catalog } from "./catalog.ts"
import { toResumeArgs, toTaskOutput } from "./subagent.ts"
import { type Pair, type Swaps, TodoHistory } from "./todos/history.ts"
import type { Todos } from "./todos/index.ts"
import { takeMemo, withoutMemo } from "./todos/memo.ts"
import type { Message, PastCall, PastResult } from "./types.ts"

/** How MiMo begins what it puts in place of the turns that it has compacted. */
const SUMMARY = /^(<conversation-summary\b|Summary of previous conversation)/

/** The prompt in OpenCode's names, in one pass that also replays the tracker. Text is never touched. */
export function readHistory(prompt: Message[], catalog: Catalog, todos: Todos): Message[] {
  const todoHistory = new TodoHistory(catalog, todos)
  const shown: Message[] = []
  let swaps: Swaps = new Map()
  let changed = false
  for (const [at, message] of prompt.entries()) {
    if (message.role === "user" && catalog.host.operations && isSummary(message)) todos.tracker.stale = true
    // Ids are unique only within a turn.
    if (message.role === "assistant") swaps = readTurn(listPairs(prompt, at), catalog, todoHistory)
    const parts = listParts(message)
    if (!parts.some((part) => swaps.has(part))) {
      shown.push(message)
      continue
    }
    changed = true
    const content = parts.flatMap((part): unknown => (swaps.has(part) ? (swaps.get(part) ?? []) : part))
    if (content.length) shown.push({ ...message, content } as Message)
  }
  return changed ? shown : prompt
}

function listParts(message: Message | undefined): Exclude<Message["content"], string>[number][] {
  return Array.isArray(message?.content) ? message.content : []
}

function isSummary(message: Message): boolean {
  return listParts(message).some((part) => part.type === "text" && SUMMARY.test(part.text))
}

function listPairs(prompt: Message[], at: number): Pair[] {
  const toKey = (part: PastCall | PastResult): string => `${part.toolName} ${part.toolCallId}`
  const results = new Map<string, PastResult>()
  for (let next = at + 1; next < prompt.length && prompt[next]?.role !== "assistant"; next++) {
    for (const part of listParts(prompt[next])) if (part.type === "tool-result") results.set(toKey(part), part)
  }
  return listParts(prompt[at])
    .filter((part): part is PastCall => part.type === "tool-call" && !part.providerExecuted)
    .map((call) => ({ call, result: results.get(toKey(call)) }))
}

function readTurn(pairs: Pair[], catalog: Catalog, todoHistory: TodoHistory): Swaps {
  const swaps: Swaps = new Map()
  const { names, host } = catalog
  const tracker = host.operations && names?.hostName(CLASSIC_TOOLS.todoWrite)
  const tracked: Pair[] = []
  for (const pair of pairs) {
    const name = catalog.profileName(pair.call.toolName)
    if (name === undefined) continue
    if (name === tracker) tracked.push(pair)
    else restate(pair, name, catalog, swaps)
  }
  todoHistory.readTurn(tracked, swaps)
  return swaps
}

function restate({ call, result }: Pair, name: string, catalog: Catalog, swaps: Swaps): void {
  const { names, host } = catalog
  if (!names) return
  const args = toArgs(call.input)
  const [memo, bare] = takeMemo(call)
  const isActor = host.operations !== undefined && name === names.hostName(CLASSIC_TOOLS.subagent)
  const resumed = isActor ? (memo?.args ?? toResumeArgs(readOperation(host, args))) : undefined
  const toolName = resumed ? CLASSIC_TOOLS.subagent : names.classicName(name, args)
  if (catalog.isTaken(toolName)) return

  let shown: Fields | undefined = resumed ?? (args && names.classicArgs(name, args))
  if (shown && toolName === CLASSIC_TOOLS.shell && host.capabilities.bashDescriptionRequired) {
    shown = withoutDescription(shown)
  }
  if (toolName === call.toolName && shown === args) return
  swaps.set(call, { ...bare, toolName, input: shown && shown !== args ? keepForm(call.input, shown) : call.input })
  if (!result || toolName === result.toolName) return
  const output = toolName === CLASSIC_TOOLS.subagent && shown ? toTaskOutput(result.output, shown, host) : result.output
  swaps.set(result, { ...withoutMemo(result), toolName, output })
}
