// 2.x has no workspaces. The one kind that OpenCode 1.x comes with is a worktree, so each worktree stands for one.

import { createHash } from "node:crypto"
import path from "node:path"
import { getMessage } from "../../../../../profiles/error.ts"
import { createBadRequest, readBody } from "../../../../plugin/routes/checks.ts"
import { readPatch, runGit } from "../../../../plugin/routes/git.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { type Place, readLocation, reportAbsent } from "./host.ts"
import { readCurrentProject } from "./projects.ts"
import { createWorktree, removeWorktree } from "./worktrees.ts"

const TYPE = "worktree"

interface Workspace {
  id: string
  type: string
  name: string
  branch: string | null
  directory: string
  extra: null
  projectID: string
  timeUsed: number
}

export const WORKSPACES: Routes = {
  "GET /experimental/workspace/adapter": () => [{ type: TYPE, name: "Worktree", description: "Create a git worktree" }],
  "GET /experimental/workspace": listWorkspaces,
  "POST /experimental/workspace/sync-list": () => undefined,

  "GET /experimental/workspace/status": async (adapter, place) =>
    (await listWorkspaces(adapter, place)).map(({ id }) => ({ workspaceID: id, status: "connected" })),

  async "POST /experimental/workspace"(adapter, input) {
    const { type } = readBody(input, { type: "string" })
    if (type !== TYPE) throw refuse("WorkspaceCreateError", `Unknown workspace adapter: ${type}`)
    const directory = await createWorktree(adapter, input).catch(refuseAs("WorkspaceCreateError"))
    return (await listWorkspaces(adapter, input)).find((each) => each.directory === directory)
  },

  async "DELETE /experimental/workspace/{id}"(adapter, input) {
    const workspace = (await listWorkspaces(adapter, input)).find(({ id }) => id === input.id)
    if (workspace) await removeWorktree(adapter, input, workspace.directory)
    return workspace ?? null
  },

  async "POST /experimental/workspace/warp"(adapter, input) {
    const { id, sessionID, copyChanges } = readBody(input, {
      id: "string?",
      sessionID: "string",
      copyChanges: "boolean?",
    })
    const directory = id
      ? (await listWorkspaces(adapter, input)).find((each) => each.id === id)?.directory
      : (await readCurrentProject(adapter, input)).worktree
    if (!directory) throw createRefusal(404, `Workspace not found: ${id}`)
    const { location } = await adapter.context.session.get({ sessionID }).catch(() => {
      throw new Error(`Session not found: ${sessionID}`)
    })
    if (copyChanges) await copyChangedFiles(adapter, location, { directory }).catch(refuseAs("WorkspaceWarpError"))
    await adapter.context.session.move({ sessionID, directory }).catch(refuseAs("WorkspaceWarpError"))
  },

  async "POST /experimental/control-plane/move-session"(adapter, input) {
    const asked = readBody(input, { sessionID: "string", destination: "object", moveChanges: "boolean?" })
    const { sessionID } = asked
    const destination = readBody({ body: asked.destination }, { directory: "string" })
    const session = await adapter.context.session.get({ sessionID }).catch(() => {
      throw refuse("MoveSessionError", `Session not found: ${sessionID}`)
    })
    async function move(): Promise<void> {
      if ((await readLocation(adapter, destination)).project.id !== session.projectID) {
        throw new Error("Destination directory belongs to another project")
      }
      const discard = asked.moveChanges && (await copyChangedFiles(adapter, session.location, destination))
      await adapter.context.session.move({ sessionID, ...destination })
      if (discard) await discard()
    }
    await move().catch(refuseAs("MoveSessionError"))
  },

  // These carry the event log of OpenCode 1.x to and from a workspace on another machine. 2.x keeps another log.
  "POST /sync/start": () => true,
  "POST /sync/steal": () => Promise.reject(createRefusal(400, { _tag: "BadRequest" })),

  "POST /sync/history"(adapter, input) {
    readBody(input, Object.fromEntries(Object.keys(input.body).map((id) => [id, "number" as const])))
    throw reportAbsent(adapter, "POST /sync/history", "read the event log of OpenCode 1.x")
  },

  "POST /sync/replay"(adapter, { body: { events } }) {
    if (!Array.isArray(events) || !events.length) throw createBadRequest('Missing key\n  at ["events"][0]')
    throw reportAbsent(adapter, "POST /sync/replay", "replay the event log of OpenCode 1.x")
  },
}

const refuse = (name: string, message: string): Error => createRefusal(400, { name, data: { message } })

function refuseAs(name: string): (error: unknown) => never {
  return (error) => {
    throw refuse(name, getMessage(error))
  }
}

async function listWorkspaces(adapter: AdapterContext, place: Place): Promise<Workspace[]> {
  const { id: projectID, sandboxes, time } = await readCurrentProject(adapter, place)
  const workspaces = sandboxes.map(async (directory) => ({
    id: `wrk_${createHash("sha256").update(directory).digest("hex").slice(0, 26)}`,
    type: TYPE,
    name: path.basename(directory),
    branch: (await runGit(directory, ["branch", "--show-current"]).catch(() => "")).trim() || null,
    directory,
    extra: null,
    projectID,
    timeUsed: time.updated,
  }))
  return Promise.all(workspaces)
}

/** Applies one worktree's changes to another, all or none. Gives the function that takes them out of the first. */
async function copyChangedFiles(
  adapter: AdapterContext,
  source: Place,
  target: Place,
): Promise<(() => Promise<unknown>) | undefined> {
  const findRoot = async (place: Place): Promise<string> => (await readLocation(adapter, place)).project.directory
  const [from, to] = [await findRoot(source), await findRoot(target)]
  const input = from === to ? "" : await readPatch(from)
  if (!input) return undefined
  await runGit(to, ["apply", "-"], { input })
  return () => runGit(from, ["apply", "--reverse", "-"], { input })
}
