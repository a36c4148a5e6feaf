import path from "node:path"
import type { Project as HostProject, WorktreeDirectory } from "@opencode/client"
import type { Project } from "@opencode-ai/sdk/v2"
import { locateFolders } from "../../../../../profiles/folders.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { isRepository } from "../../../../plugin/routes/git.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { callHost, type Place, readLocation } from "./host.ts"

export const PROJECTS: Routes = {
  async "GET /path"(adapter, place) {
    const { home, state, config } = locateFolders(adapter.plugin.host)
    const { directory, project } = await readLocation(adapter, place)
    return {
      home,
      state,
      config,
      worktree: directory === adapter.directory ? adapter.worktree : project.directory,
      directory,
    }
  },

  "GET /project": async (adapter) => Promise.all((await listProjects(adapter)).map((each) => toProject(adapter, each))),
  "GET /project/current": readCurrentProject,
  "GET /project/{id}/directories": async (adapter, { id }) =>
    (await listDirectories(adapter, id)).map(({ directory, strategy }) => ({
      directory,
      strategy: strategy === "git" ? "git_worktree" : strategy,
    })),

  async "PATCH /project/{id}"(adapter, input) {
    const body = readBody(input, { name: "string?", icon: "object?", commands: "object?" })
    return toProject(
      adapter,
      await callHost(adapter, input, `PATCH /api/project/${encodeURIComponent(input.id)}`, { body }),
    )
  },

  async "POST /project/git/init"(adapter, place) {
    if (await isRepository(place.directory)) return readCurrentProject(adapter, place)
    await callHost(adapter, place, "POST /api/vcs/init")
    const { project } = await callHost<AdapterContext["context"]["location"]>(adapter, place, "GET /api/location")
    return findProject(adapter, project.id)
  },
}

function listDirectories(adapter: AdapterContext, projectID: string): Promise<WorktreeDirectory[]> {
  return callHost(adapter, adapter, "GET /api/worktree", { query: { projectID } })
}

export async function readCurrentProject(adapter: AdapterContext, place: Place): Promise<Project> {
  return findProject(adapter, (await readLocation(adapter, place)).project.id)
}

function listProjects(adapter: AdapterContext): Promise<HostProject[]> {
  return callHost(adapter, adapter, "GET /api/project")
}

async function findProject(adapter: AdapterContext, projectID: string): Promise<Project> {
  const project = (await listProjects(adapter)).find(({ id }) => id === projectID)
  if (!project) throw createRefusal(404, `Project not found: ${projectID}`)
  return toProject(adapter, project)
}

export function locateWorktrees({ plugin }: AdapterContext): string {
  return path.join(locateFolders(plugin.host).data, "worktree")
}

/** What OpenCode 1.x calls sandboxes are the worktrees in the host's own folder. */
async function toProject(adapter: AdapterContext, project: HostProject): Promise<Project> {
  const { id, canonical: worktree, vcs, name, icon, commands, time } = project
  const others = (await listDirectories(adapter, id))
    .map(({ directory }) => directory)
    .filter((each) => each !== worktree && each.startsWith(locateWorktrees(adapter)))
  return {
    id,
    worktree,
    vcs: vcs === "git" ? vcs : undefined,
    name,
    icon,
    commands,
    time: { created: time.created, updated: time.updated },
    sandboxes: others,
  }
}
