// What 2.x records of a session's runs, worked out from a classic history.

import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../../opencode2/context.ts"
import { type ClassicMessage, toCost, toV2Messages } from "../messages.ts"
import { toV2ModelRef } from "../models.ts"
import type { V2Names } from "../parts.ts"
import { toTokens } from "../sessions.ts"

export interface Usage {
  cost: number
  tokens: V2.Tokens
}

type Run = Pick<V2.SessionInfo, "agent" | "model" | "outcome"> & { time: { busy?: number; idle?: number } }

export function addUsage({ cost, tokens: one }: Usage, { cost: more, tokens: other }: Usage): Usage {
  const cache = { read: one.cache.read + other.cache.read, write: one.cache.write + other.cache.write }
  const [input, output, reasoning] = [
    one.input + other.input,
    one.output + other.output,
    one.reasoning + other.reasoning,
  ]
  return { cost: cost + more, tokens: { input, output, reasoning, cache } }
}

export function sumUsage(history: ClassicMessage[]): Usage {
  return history
    .flatMap(({ info, parts }) =>
      info.role === "assistant" ? { cost: toCost(info, parts), tokens: toTokens(info.tokens) } : [],
    )
    .reduce(addUsage, { cost: 0, tokens: toTokens() })
}

export function describeLastRun(history: ClassicMessage[], isBusy: boolean): Run {
  const infos = history.map(({ info }) => info)
  const prompt = infos.findLast((info) => info.role === "user")
  const step = isBusy ? undefined : infos.findLast((info) => info.role === "assistant")
  return {
    agent: prompt?.agent,
    model: prompt && toV2ModelRef(prompt.model),
    outcome: step && toOutcome(step),
    time: { busy: prompt?.time.created, idle: step?.time.completed },
  }
}

/** The items of `session.context`, with the marker that 2.x puts at the end of each run. */
export function toV2Context(history: ClassicMessage[], names: V2Names, isBusy: boolean): V2.StoredMessage[] {
  const ends = new Map<string, V2.StoredMessage>()
  for (const [at, { info }] of history.entries()) {
    if (info.role !== "assistant" || !info.time.completed) continue
    const isLast = at === history.length - 1
    const goesOn = isLast
      ? isBusy
      : history[at + 1]?.info.role === "assistant" || (info.finish === "tool-calls" && !info.error)
    const time = { created: info.time.completed }
    if (!goesOn) ends.set(info.id, { id: `${info.id}0`, time, type: "idle", outcome: toOutcome(info) })
  }
  return toV2Messages(history, names).flatMap((item) => [item, ends.get(item.id) ?? []].flat())
}

function toOutcome({ error }: Classic.AssistantMessage): NonNullable<V2.SessionInfo["outcome"]> {
  if (!error) return "succeeded"
  return error.name === "MessageAbortedError" ? "interrupted" : "failed"
}
