import type { VcsInfo } from "@opencode/client"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { readBody, readQuery } from "./checks.ts"
import { listItems, type Place, readHost, runGit } from "./host.ts"

export const VCS: Routes = {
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

  "GET /vcs/diff/raw": async (_adapter, { directory }) =>
    new Response((await isRepository(directory)) ? await readPatch(directory) : "", {
      headers: { "content-type": "text/x-diff; charset=utf-8" },
    }),

  async "POST /vcs/apply"(_adapter, input) {
    const { patch } = readBody(input, { patch: "string" })
    const refuse = (reason: string, why = ""): Error =>
      createRefusal(400, { name: "VcsApplyError", data: { message: `Patch can't be applied${why}`, reason } })
    if (!(await isRepository(input.directory))) throw refuse("non-git", " because the project is not git-based")
    await runGit(input.directory, ["apply", "-"], { input: patch }).catch(() => Promise.reject(refuse("not-clean")))
    return { applied: true }
  },
}

export async function readVcs(adapter: AdapterContext, place: Place): Promise<VcsInfo> {
  if (place.directory === adapter.directory) return (await adapter.context.vcs.get()).data
  // Git is one of the host's plugins. A project that has just been opened has none until such a list has answered.
  await listItems(adapter, place, "agent")
  return readHost(adapter, place, "GET /api/vcs")
}

export function isRepository(directory: string): Promise<boolean> {
  return runGit(directory, ["rev-parse", "--git-dir"]).then(Boolean, () => false)
}

/** The changes to tracked files, and then each new file, in a form that `git apply` takes. */
async function readPatch(directory: string): Promise<string> {
  const diff = ["diff", "--no-ext-diff", "--no-color", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/"]
  // A repository without a commit has no HEAD.
  const patches = [await runGit(directory, [...diff, "HEAD", "--", "."]).catch(() => "")]
  const untracked = await runGit(directory, ["ls-files", "--others", "--exclude-standard", "-z"])
  for (const file of untracked.split("\0").filter(Boolean)) {
    patches.push(await runGit(directory, [...diff, "--no-index", "--", "/dev/null", file], { worstStatus: 1 }))
  }
  return patches.filter(Boolean).join("\n")
}
