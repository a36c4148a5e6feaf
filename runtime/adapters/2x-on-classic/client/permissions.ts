import path from "node:path"
import type { PermissionRequest as ClassicRequest } from "@opencode-ai/sdk/v2"
import { OcpError } from "../../../../profiles/error.ts"
import { toClassicAction, toV2PermissionRequest } from "../../../convert/permissions.ts"
import type { Context, InSession, PermissionRequest } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"
import type { Tools } from "../hooks/tools.ts"

type Permissions = Omit<Context["permission"], "hook"> & {
  get(input: InSession & { requestID: string }): Promise<PermissionRequest>
}

/** 2.x names their files from the working folder, and a classic host from the worktree. */
const FILE_ACTIONS = new Set(["read", "edit"])

export function createPermissions({ host, report, input }: AdapterContext, tools: Tools): Permissions {
  async function list({ sessionID }: InSession): Promise<PermissionRequest[]> {
    const pending = await host.route<ClassicRequest[]>("GET", "/permission")
    return pending.filter((request) => request.sessionID === sessionID).map(toV2PermissionRequest)
  }

  return {
    list,
    async get({ sessionID, requestID }) {
      const request = (await list({ sessionID })).find(({ id }) => id === requestID)
      if (!request) throw new Error(`Permission request not found: ${requestID}`)
      return request
    },
    async reply({ requestID, decision: reply, ...rest }) {
      const body = { reply, message: (rest as { message?: string }).message }
      await host.route("POST", `/permission/${encodeURIComponent(requestID)}/reply`, { body })
    },
    async assert({ sessionID, action, resources, save = [], metadata = {}, source }) {
      const calls = [...tools.running].filter((call) => call.sessionID === sessionID)
      const call = calls.find(({ callID }) => callID === source?.id) ?? calls.at(-1)
      if (!call) {
        const message = "it asks for a permission outside its own tools, which this host cannot do; the answer is no"
        report.problem("assert-outside-tool", message)
        throw new OcpError("OCP_HOOK_UNSERVED", message, "Run this plugin on OpenCode 2.x.")
      }
      const fromWorktree = (file: string): string => path.relative(input.worktree, path.resolve(input.directory, file))
      const toPattern = (name: string): string => (FILE_ACTIONS.has(action) && name !== "*" ? fromWorktree(name) : name)
      const [patterns, always] = [resources.map(toPattern), save.map(toPattern)]
      await call.ask({ permission: toClassicAction(action), patterns, always, metadata })
    },
  }
}
