import type { Type } from "typescript/sync"
import { type PublishedTypes, readPublishedTypes } from "../published-types.ts"
import { listMethods } from "./methods.ts"

export const TOOL_ASPECTS = ["arguments", "title", "output", "metadata"] as const

/**
 * All that a classic plugin can observe: what the types declare, the tools that the real OpenCode 1.x offered to a model,
 * and of the items that it showed, those that the types leave out.
 */
export function listItems(tools: string[], shown: string[]): string[] {
  const published = readPublishedTypes(new URL("published.ts", import.meta.url), (types) => {
    const { find, members, tags } = types
    return [
      ...members(find("PluginInput")).map(([name]) => `input ${name}`),
      ...members(find("ToolContext")).map(([name]) => `tool-context ${name}`),
      ...members(find("Hooks")).flatMap(([name, type]) => listHookItems(types, name, type)),
      ...[...tags(find("Event"), "type"), ...tags(find("EventV2"), "type")].map((type) => `event ${type}`),
    ]
  })
  const methods = listMethods().map(({ client, name }) => `${client} ${name}`)
  const results = tools.flatMap((tool) => TOOL_ASPECTS.map((aspect) => `tool ${tool} ${aspect}`))
  return [
    ...new Set([...published, ...methods, ...results, ...shown.filter((item) => !item.startsWith("tool "))]),
  ].sort()
}

/** The hook itself, and each field of its input and output. The events are items of their own. */
function listHookItems({ members, parameters }: PublishedTypes, hook: string, type: Type): string[] {
  const sides = parameters(type)
  if (!sides) return members(type).length ? members(type).map(([name]) => `hook ${hook} ${name}`) : [`hook ${hook}`]
  const fields =
    sides.length === 2 ? sides.flatMap(([side, each]) => members(each).map(([key]) => `${side}.${key}`)) : []
  return [`hook ${hook}`, ...fields.map((field) => `hook ${hook} ${field}`)]
}
