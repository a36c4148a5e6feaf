import type { VcsInfo } from "@opencode/client"
import { readQuery } from "../../../../plugin/routes/checks.ts"
import { GIT_ROUTES } from "../../../../plugin/routes/git.ts"
import type { AdapterContext } from "../../context.ts"
import type { Routes } from "../routes.ts"
import { listItems, type Place, readHost } from "./host.ts"

export const VCS: Routes = {
  ...GIT_ROUTES,

  async "GET /vcs"(adapter, place) {
    const { branch } = await readVcs(adapter, place)
    return { branch: branch.current ?? null, default_branch: branch.default ?? null }
  },

  "GET /vcs/status": (adapter, place) =>
    readVcs(adapter, place).then(() => readHost(adapter, place, "GET /api/vcs/status")),

  async "GET /vcs/diff"(adapter, input) {
    const { mode, context } = readQuery(input, { mode: ["git", "branch"], context: "string?" })
    const { branch } = await readVcs(adapter, input)
    // OpenCode 1.x compares only another branch with the default one.
    if (mode === "branch" && (!branch.default || branch.current === branch.default)) return []
    const query = { mode: mode === "git" ? "working" : mode, context }
    return readHost(adapter, input, "GET /api/vcs/diff", { query })
  },
}

export async function readVcs(adapter: AdapterContext, place: Place): Promise<VcsInfo> {
  if (place.directory === adapter.directory) return (await adapter.context.vcs.get()).data
  // Git is one of the host's plugins. A project that has just been opened has none until such a list has answered.
  await listItems(adapter, place, "agent")
  return readHost(adapter, place, "GET /api/vcs")
}
