import type { Tool } from "../chat.ts"
import { type Observation, splitLines } from "./observe.ts"

/** Something that a plugin adds to a host. */
export interface Addition {
  name: string
  /** "yes", "no", or what is wrong with it. */
  on(other: Observation): string
}

/** What a start with the plugin showed, and a start without it did not. */
export function listAdditions(seen: Observation, without: Observation): Addition[] {
  const tools = [...seen.tools].flatMap(([name, tool]): Addition | [] => {
    const builtIn = without.tools.get(name)
    if (!builtIn) return { name: `tool ${name}`, on: (other) => compareTools(tool, other.tools.get(name)) }
    const lines = listNew(splitLines(tool.description), splitLines(builtIn.description))
    const on = (other: Observation): string => compareText(lines, splitLines(other.tools.get(name)?.description ?? ""))
    return lines.length && seen.facts.has("hook tool.definition") ? { name: `description of ${name}`, on } : []
  })
  const facts = listNew(seen.facts, without.facts).map(
    (name): Addition => ({ name, on: ({ facts }) => (facts.has(name) ? "yes" : "no") }),
  )
  const lines = listNew(seen.lines, without.lines)
  const text: Addition = { name: "prompt text", on: (other) => compareText(lines, other.lines) }
  return [...tools, ...facts, ...(lines.length ? [text] : [])].sort((a, b) => a.name.localeCompare(b.name))
}

function compareTools(expected: Tool, actual: Tool | undefined): string {
  if (!actual) return "no"
  const aspects: Record<string, (tool: Tool) => unknown> = {
    "other arguments": ({ parameters }) => listArguments(parameters).map(([name, { type }]) => [name, type]),
    "other required arguments": ({ parameters }) => parameters.required?.toSorted() ?? [],
    "argument descriptions lost": ({ parameters }) => listArguments(parameters).map(([, each]) => !!each.description),
  }
  const differs = (read: (tool: Tool) => unknown): boolean =>
    JSON.stringify(read(expected)) !== JSON.stringify(read(actual))
  return Object.entries(aspects).find(([, read]) => differs(read))?.[0] ?? "yes"
}

function listArguments({ properties = {} }: Tool["parameters"]): [string, { type?: unknown; description?: string }][] {
  return Object.entries(properties).sort(([a], [b]) => a.localeCompare(b))
}

/** Hosts word their own part around a plugin's skills and agents, so most of the lines count as all. */
function compareText(expected: string[], actual: Set<string>): string {
  const text = [...actual].join("\n")
  const found = expected.filter((line) => text.includes(line)).length
  if (found >= 0.8 * expected.length) return "yes"
  return found ? `${found} of ${expected.length} lines` : "no"
}

function listNew(all: Set<string>, known: Set<string>): string[] {
  return [...all].filter((each) => !known.has(each))
}
