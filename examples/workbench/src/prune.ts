import type { PruneOptions } from "./options.ts"

/** The members of a request's messages that pruning reads. */
export interface Message {
  role: string
  content: readonly Part[]
}

interface Part {
  type: string
  id?: string
  name?: string
  input?: unknown
  result?: { type: string; value: unknown }
}

interface Invocation {
  call: Place
  result?: Place
  /** How many turns have begun since. */
  age: number
}

interface Place {
  message: number
  index: number
  part: Part
}

export type Outcome =
  { results: number; inputs: number; tokens: number } | { skipped: "no-candidates" | "below-threshold" }

const MARKER = "[workbench-prune:v1"
const SUPERSEDED = { type: "text", value: `${MARKER} a later call with the same arguments has the current result]` }
const BLANK = { pruned: `${MARKER} arguments of a failed call]` }

/** Shortens old tool calls in `messages`, in place. No message is removed or moved, and only tool parts change. */
export function prune(messages: Message[], options: PruneOptions): Outcome {
  const newest = new Map<string, Invocation>()
  const changes: [Place, "result" | "input", unknown][] = []
  let saved = 0

  for (const invocation of invocationsOf(messages).reverse()) {
    const { call, result, age } = invocation
    const key = `${call.part.name} ${canonical(call.part.input)}`
    const latest = newest.get(key) ?? invocation
    newest.set(key, latest)
    if (!result || age < options.keepTurns || options.protectedTools.includes(call.part.name ?? "")) continue

    const isPurged = !succeeded(invocation) && age >= options.purgeAfterTurns
    const isSuperseded = succeeded(invocation) && latest !== invocation && succeeded(latest)
    if (!isPurged && !isSuperseded) continue
    const [place, field, value] = isPurged
      ? ([call, "input", BLANK] as const)
      : ([result, "result", SUPERSEDED] as const)
    // What an earlier pass has replaced saves nothing, so a second pass finds no candidates.
    const gain = sizeOf(place.part[field]) - sizeOf(value)
    if (gain <= 0) continue
    saved += gain
    changes.push([place, field, value])
  }

  if (!changes.length) return { skipped: "no-candidates" }
  const tokens = Math.floor(saved / options.charsPerToken)
  if (tokens < options.minSavingsTokens) return { skipped: "below-threshold" }
  // The parts may be shared with the stored session, so they are replaced and not edited.
  for (const [{ message, index, part }, field, value] of changes) {
    const old = messages[message] as Message
    messages[message] = { ...old, content: old.content.with(index, { ...part, [field]: structuredClone(value) }) }
  }
  const inputs = changes.filter(([, field]) => field === "input").length
  return { results: changes.length - inputs, inputs, tokens }
}

/** A turn begins with the user's message. Several in a row, such as a prompt and a reminder, begin one turn. */
function invocationsOf(messages: Message[]): Invocation[] {
  const invocations: Invocation[] = []
  const waiting = new Map<string | undefined, Invocation>()
  let turn = 0
  for (const [message, { role, content }] of messages.entries()) {
    if (role === "user" && messages[message - 1]?.role !== "user") turn++
    for (const [index, part] of content.entries()) {
      if (part.type === "tool-call") {
        const invocation = { call: { message, index, part }, age: -turn }
        invocations.push(invocation)
        waiting.set(part.id, invocation)
      } else if (part.type === "tool-result")
        Object.assign(waiting.get(part.id) ?? {}, { result: { message, index, part } })
    }
  }
  for (const invocation of invocations) invocation.age += turn
  return invocations
}

function succeeded({ result }: Invocation): boolean {
  return result?.part.result !== undefined && result.part.result.type !== "error"
}

/** Equal for arguments that differ only in the order of their keys, or in keys that have no value. */
function canonical(input: unknown): string {
  return JSON.stringify(input, (_key, value) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value
    const entries = Object.entries(value).filter(([, each]) => each !== null)
    return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)))
  })
}

function sizeOf(value: unknown): number {
  return JSON.stringify(value)?.length ?? 0
}
