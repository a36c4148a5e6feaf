import path from "node:path"
import type * as Classic from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { toClassicAction, toV2PermissionRequest } from "../../../convert/permissions.ts"
import { ToolError } from "../../../facades/plugin2/lib/tool-error.ts"
import type { Context, InSession, PermissionRequest } from "../../../opencode2/context.ts"
import { createToolNames } from "../../../tools/names.ts"
import { fields, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import type { Tools } from "../hooks/tools.ts"
import type { Prompts } from "./prompts.ts"

type Permissions = Omit<Context["permission"], "hook">
type Assertion = Parameters<Permissions["assert"]>[0]

/** 2.x names their files from the working folder, and a classic host from the worktree. */
const FILE_ACTIONS = new Set(["read", "edit"])

export function toV2Request({ input }: AdapterContext, request: Classic.PermissionRequest): PermissionRequest {
  const converted = toV2PermissionRequest(request)
  if (!FILE_ACTIONS.has(converted.action)) return converted
  function fromDirectory(pattern: string): string {
    const file = path.resolve(input.worktree, pattern)
    const isInside =
      file.startsWith(input.directory) || (input.project.id !== "global" && file.startsWith(input.worktree))
    return pattern === "*" ? pattern : isInside ? path.relative(input.directory, file) || "." : file
  }
  return { ...converted, resources: converted.resources.map(fromDirectory) }
}

export function createPermissions(adapter: AdapterContext, tools: Tools, prompts: Prompts): Permissions {
  const { host, input, services, plugin } = adapter

  async function list({ sessionID }: InSession): Promise<PermissionRequest[]> {
    const pending = await host.route<Classic.PermissionRequest[]>("GET", "/permission")
    return pending.filter((request) => request.sessionID === sessionID).map((request) => toV2Request(adapter, request))
  }

  const get: Permissions["get"] = async ({ sessionID, requestID }) => {
    const request = (await list({ sessionID })).find(({ id }) => id === requestID)
    if (!request) throw new Error(`Permission request not found: ${requestID}`)
    return request
  }

  async function ask({
    sessionID,
    agent,
    action,
    resources,
    save = [],
    metadata = {},
    source,
  }: Assertion): Promise<void> {
    const fromWorktree = (file: string): string => path.relative(input.worktree, path.resolve(input.directory, file))
    const toPattern = (name: string): string => (FILE_ACTIONS.has(action) && name !== "*" ? fromWorktree(name) : name)
    const request = {
      permission: toClassicAction(action),
      patterns: resources.map(toPattern),
      always: save.map(toPattern),
      metadata,
    }
    const calls = [...tools.running].filter((call) => call.sessionID === sessionID)
    const call = calls.find(({ callID }) => callID === source?.id) ?? calls.at(-1)
    if (call) return call.ask(request)

    // Outside a tool no hook can ask, so the request goes to the host's service with the rules that a tool's would have.
    const selection = await prompts.peekSelection(sessionID)
    const chosen = agent ?? selection.agent
    const agents = services.get("Agent")
    const name = chosen
      ? (plugin.host.agents?.aliases?.[chosen] ?? chosen)
      : await services.run<string>(agents.defaultAgent())
    const found = await services.run<Classic.Agent | undefined>(agents.get(name))
    const session = await services.run<Classic.Session>(services.get("Session").get(sessionID))
    if (!found) throw new Error(`Agent not found: ${name}`)
    const ruleset = [...found.permission, ...(session.permission ?? [])]
    const tool = source && { messageID: source.messageID, callID: source.id }
    const permission = createToolNames(plugin.host).hostName(request.permission)
    await services.run(services.get("Permission").ask({ ...request, permission, sessionID, ruleset, tool, agent }))
  }

  return {
    list,
    get,
    async reply({ sessionID, requestID, decision: reply, message }) {
      // MiMo answers "done" for a request that it does not have.
      if (sessionID) await get({ sessionID, requestID })
      await host.route("POST", `/permission/${encodeURIComponent(requestID)}/reply`, { body: { reply, message } })
    },
    assert: (assertion) =>
      ask(assertion).catch((error: unknown) => {
        const { _tag, feedback } = fields(error)
        // A plain rejection ends the step, which the host does on meeting its own error.
        if (String(_tag).endsWith("RejectedError")) throw error
        const message = String(_tag).endsWith("DeniedError")
          ? `Permission denied: ${assertion.action}`
          : getMessage(error)
        throw new ToolError({ message: text(feedback) ?? message, error })
      }),
  }
}
