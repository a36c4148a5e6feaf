// The lists of agents, skills and commands.

import { readdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { toClassicAgent } from "../../../../convert/agents.ts"
import { listAgents } from "../../../../convert/config.ts"
import { callService } from "../../../../opencode2/workarounds/services.ts"
import { toCarriedName } from "../../../../plugin/reserved-names.ts"
import { swallow } from "../../../../report/trace.ts"
import { type Fields, fields, list, text } from "../../../../util/plain.ts"
import { readCurrentConfig } from "../../config/read.ts"
import type { AdapterContext } from "../../context.ts"
import { findServices } from "../../shapes/services.ts"
import type { Routes } from "../routes.ts"
import { type Item, listItems, type Place } from "./host.ts"

const BUILT_IN = "<built-in>"

/** Where Bun shows the files that are compiled into the host's program. */
const PROGRAM_FILES = process.platform === "win32" ? "B:/~BUN/root" : "/$bunfs/root"

/** Those that hold the templates of its own commands. */
const TEMPLATE_FILES = new Map([
  ["init", /^initialize-\w+\.txt$/],
  ["review", /^review-\w+\.txt$/],
])

export const CATALOGS: Routes = {
  async "GET /agent"(adapter, place) {
    const [agents, config] = await Promise.all([listItems(adapter, place, "agent"), readConfigAt(adapter, place)])
    const configured = new Map(listAgents(config))
    const first = text(config.default_agent) ?? "build"
    return agents
      .sort((one, other) => Number(other.id === first) - Number(one.id === first) || one.id.localeCompare(other.id))
      .map((agent) => describeAgent(adapter, agent, configured.get(agent.id)))
  },

  "GET /skill": listSkills,

  async "GET /command"(adapter, place) {
    const [commands, skills] = await Promise.all([listCommands(adapter, place), listSkills(adapter, place)])
    const unshadowed = skills.filter((skill) => !commands.some(({ name }) => name === skill.name))
    return [...commands, ...unshadowed.map(toSkillCommand)]
  },
}

/** Another project's plugins may not have started, so its config is that of its files. */
export function readConfigAt(adapter: AdapterContext, { directory }: Place): Promise<Fields> {
  return readCurrentConfig(directory === adapter.directory ? adapter : { ...adapter, directory, peers: new Set() })
}

/** OpenCode 1.x leaves out what its own agents lack, and has `null` for what an entry of the config lacks. */
function describeAgent({ plugin }: AdapterContext, info: Item<"agent">, config?: Fields): Fields {
  const agent = toClassicAgent(info, plugin.host.agents?.builtins.includes(info.id) ?? false)
  const { model, ...rest } = { ...agent, hidden: agent.hidden || config?.hidden }
  const entries = Object.entries(rest).map(([key, value]) => [key, config ? (value ?? null) : value])
  return { ...Object.fromEntries(entries), model }
}

interface Skill {
  name: string
  description?: string
  location: string
  content: string
}

export async function listSkills(adapter: AdapterContext, place: Place): Promise<Skill[]> {
  return (await listItems(adapter, place, "skill")).map(({ id: name, description, path: file, content }) => ({
    name,
    description,
    location: file.startsWith("/builtin/") ? BUILT_IN : file,
    content,
  }))
}

function toSkillCommand({ name, description, location, content }: Skill): Fields {
  const folder = [
    `Base directory for this skill: ${path.dirname(location)}`,
    "Relative paths in this skill (e.g., scripts/, references/) are relative to this base directory.",
  ]
  const template = location === BUILT_IN ? content : [content, "", ...folder].join("\n")
  return { name, description, source: "skill", template, hints: [] }
}

/** 2.x lists only names and descriptions. The rest is in the config, in the MCP servers' prompts or in its program. */
export async function listCommands(adapter: AdapterContext, place: Place): Promise<Fields[]> {
  await adapter.once(findServices)
  const [commands, config] = await Promise.all([listItems(adapter, place, "command"), readConfigAt(adapter, place)])
  const prompts = list(await callService(adapter.context, "MCP", "prompts", undefined))
  const toWord = (name: unknown): string => String(name).replace(/[^\w-]/g, "_")
  const copies = adapter.plugin.host.reserved?.tuiCommands?.map((name) => toCarriedName("commands", name))
  const originals = commands.filter(({ name }) => !copies?.includes(name))
  const described = originals.map(({ name, description }): Fields => {
    const entry = fields(config.command)[name]
    const prompt = prompts.find((each) => `${toWord(each.server)}:${toWord(each.name)}` === name)
    if (prompt && !entry) {
      // On OpenCode 1.x this template is a promise, of which JSON keeps nothing.
      const hints = list(prompt.arguments).map((_argument, index) => `$${index + 1}`)
      return { name, description, source: "mcp", template: {}, hints }
    }
    const { agent = null, model = null, subtask = null, template: written } = fields(entry)
    const template = text(written) ?? readOwnTemplate(name).replace(/\$\{path\}/, () => adapter.worktree)
    const hints = [...new Set(template.match(/\$\d+/g)?.sort()), ...(template.match(/\$ARGUMENTS/) ?? [])]
    const settings = entry ? { description: description ?? null, agent, model, subtask } : { description }
    return { name, ...settings, source: "command", template, hints }
  })
  const order = Object.keys(fields(config.command))
  const rank = ({ name, source }: Fields): number => (source === "mcp" ? order.length : order.indexOf(String(name)))
  return described.sort((one, other) => rank(one) - rank(other))
}

function readOwnTemplate(command: string): string {
  const pattern = TEMPLATE_FILES.get(command)
  try {
    const file = pattern && readdirSync(PROGRAM_FILES).find((name) => pattern.test(name))
    return file ? readFileSync(`${PROGRAM_FILES}/${file}`, "utf8") : ""
  } catch (error) {
    return swallow("reading a command's template")(error) ?? ""
  }
}
