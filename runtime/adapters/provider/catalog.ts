import type { HostProfile } from "../../../profiles/types.ts"
import { CLASSIC_TOOLS, listRenamedTools, renameKeys, type ToolNames, takesOperations } from "../../tools/names.ts"
import { renameSchemaKeys } from "../../tools/schema-keys.ts"
import { type Fields, fields } from "../../util/plain.ts"
import { fold, type Shape, toShape } from "./arguments/shape.ts"
import { describeSubagentTool } from "./subagent.ts"
import { TODO_TOOLS } from "./todos/tools.ts"
import type { CallOptions, Tool } from "./types.ts"

const { subagent, todoWrite, shell } = CLASSIC_TOOLS
const OTHER_BUILTINS = ["read", "write", "edit", "glob", "grep", "webfetch", "websearch", "skill", "question"]
const BUILTINS = [...Object.values(CLASSIC_TOOLS), ...OTHER_BUILTINS]

/** Where a call goes, by the name that the provider uses. A "plain" call changes at most its name and keys. */
export interface Route {
  kind: "plain" | "subagent" | "noSubagent" | "todoWrite" | "todoRead"
  /** The host's tool. */
  tool: Tool
  /** What the provider is shown in its place. */
  shown: Tool
  shape(): Shape | undefined
  needsDescription?: boolean
}

/** The tools that a host advertised with one call, and the roles that they play. */
export class Catalog {
  readonly host: HostProfile
  readonly names: ToolNames | undefined
  readonly tracker: Tool | undefined
  readonly #tools: CallOptions["tools"]
  readonly #advertised = new Map<string, Tool>()
  readonly #routes = new Map<string, Route>()
  readonly #capitalized: boolean

  constructor(tools: CallOptions["tools"], host: HostProfile, names: ToolNames | undefined) {
    this.host = host
    this.names = names
    this.#tools = tools
    for (const tool of tools ?? []) if (tool.type === "function") this.#advertised.set(tool.name, tool)
    // MiMo can be set to advertise all its built-ins as `Bash`, `Read` and so on.
    this.#capitalized = !!names && !BUILTINS.some((name) => this.#advertised.has(names.hostName(name)))
    if (!names) return
    const tracker = host.operations && this.#builtin(todoWrite)
    this.tracker = tracker && this.#takesOperations(tracker) ? tracker : undefined
    for (const name of new Set([...BUILTINS, ...listRenamedTools(host).map(([classic]) => classic)])) {
      const tool = this.#builtin(name)
      const route = tool && !this.isTaken(name) && this.#roleRoute(name, tool)
      if (route) this.#routes.set(name, route)
    }
    if (this.tracker?.name === subagent && !this.#routes.has(subagent)) {
      this.#routes.set(subagent, { ...this.#plainRoute(this.tracker), kind: "noSubagent" })
    }
  }

  /** Undefined for a tool that was not advertised. */
  route(name: string): Route | undefined {
    const tool = this.#advertised.get(name)
    return this.#routes.get(name) ?? (tool && this.#plainRoute(tool))
  }

  /** The catalog in OpenCode's names, each tool in the place of the host's. */
  shown(choice: CallOptions["toolChoice"]): Pick<CallOptions, "tools" | "toolChoice"> {
    if (!this.#tools) return {}
    const routes = [...this.#routes.values()].filter((route) => route.kind !== "noSubagent")
    const showing = (tool: unknown): Tool[] => routes.filter((route) => route.tool === tool).map(({ shown }) => shown)
    const tools = this.#tools.flatMap((tool) => {
      const shown = showing(tool)
      return shown.length || tool === this.tracker ? shown : tool
    })
    const [chosen] = choice?.type === "tool" ? showing(this.#advertised.get(choice.toolName)) : []
    return chosen ? { tools, toolChoice: { type: "tool", toolName: chosen.name } } : { tools }
  }

  /** The name under which the profile knows a tool of a prior turn; undefined where another tool has that name. */
  profileName(name: string): string | undefined {
    const tool = this.#advertised.get(name)
    const lower = name.toLowerCase()
    const isBuiltin = this.#capitalized && BUILTINS.some((builtin) => this.names?.hostName(builtin) === lower)
    const known = isBuiltin ? lower : name
    const hasOperations = [subagent, todoWrite].some((role) => this.names?.hostName(role) === known)
    return tool && hasOperations && this.host.operations && !this.#takesOperations(tool) ? undefined : known
  }

  /** Whether an OpenCode name belongs to a tool that does not play that role, such as an MCP server's `todowrite`. */
  isTaken(name: string): boolean {
    const holder = this.#tools?.find((tool) => tool.name === name)
    return holder !== undefined && holder !== this.#builtin(name) && holder !== this.tracker
  }

  #builtin(classicName: string): Tool | undefined {
    const name = this.names?.hostName(classicName) ?? classicName
    if (!this.#capitalized) return this.#advertised.get(name)
    return [...this.#advertised.values()].find((tool) => tool.name.toLowerCase() === name)
  }

  /** A user's tool can replace a built-in by taking its name. */
  #takesOperations(tool: Tool): boolean {
    const keys = Object.keys(getProperties(tool))
    return !keys.length || keys.includes(this.host.operations?.envelope ?? "")
  }

  #roleRoute(name: string, tool: Tool): Route | undefined {
    if (!takesOperations(this.host, name)) return this.#plainRoute(tool, name)
    if (!this.#takesOperations(tool)) return undefined
    const kind = name === subagent ? "subagent" : name === todoWrite ? "todoWrite" : "todoRead"
    const shown = kind === "subagent" ? describeSubagentTool(tool, this.host) : TODO_TOOLS[kind]
    return { kind, tool, shown: { ...tool, ...shown }, shape: () => toShape(shown.inputSchema) }
  }

  #plainRoute(tool: Tool, name = tool.name): Route {
    const properties = getProperties(tool)
    const keys = Object.entries((this.names && this.host.toolArguments?.[name]) ?? {})
    // Alignment bridges a mere change of spelling, so such a tool is shown as the host wrote it.
    const aliases = new Map(
      keys.filter(([from, to]) => fold(from) !== fold(to) && to in properties && !(from in properties)),
    )
    const isShell = name.toLowerCase() === shell
    return {
      kind: "plain",
      tool,
      shown: aliases.size ? { ...withKeys(tool, aliases), name } : name === tool.name ? tool : { ...tool, name },
      shape: () => toShape(tool.inputSchema, aliases),
      needsDescription: isShell && this.host.capabilities.bashDescriptionRequired && "description" in properties,
    }
  }
}

function getProperties(tool: Tool): Fields {
  return fields(tool.inputSchema?.properties)
}

function withKeys(tool: Tool, aliases: Map<string, string>): Tool {
  const classicKeys = new Map([...aliases].map(([from, to]) => [to, from]))
  // A key such as `sessionID` is no English word, so the description can only mean the key.
  const description = tool.description?.replace(/\b[a-z]+[A-Z]\w*/g, (key) => classicKeys.get(key) ?? key)
  const inputSchema = renameSchemaKeys(tool.inputSchema, (args) => renameKeys(args, classicKeys))
  return { ...tool, description, inputSchema }
}
