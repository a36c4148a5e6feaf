import { execFile } from "node:child_process"
import { readBody } from "./checks.ts"
import { createRefusal, type Input } from "./table.ts"

/** The routes that need nothing of the host. */
export const GIT_ROUTES: Record<string, (adapter: unknown, input: Input) => unknown> = {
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

/** Gives what git prints. Any exit status above `worstStatus` throws git's complaint. */
export function runGit(cwd: string, args: string[], { input = "", worstStatus = 0 } = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const { stdin } = execFile("git", args, { cwd, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      if (!error || (typeof error.code === "number" && error.code <= worstStatus)) resolve(stdout)
      else reject(new Error(stderr.trim() || error.message))
    })
    // Git may end without reading, and then its status says why.
    stdin?.on("error", () => {}).end(input)
  })
}

export function isRepository(directory: string): Promise<boolean> {
  return runGit(directory, ["rev-parse", "--git-dir"]).then(Boolean, () => false)
}

/** The changes to tracked files, and then each new file, in a form that `git apply` takes. */
export async function readPatch(directory: string): Promise<string> {
  const diff = ["diff", "--no-ext-diff", "--no-color", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/"]
  // A repository without a commit has no HEAD.
  const patches = [await runGit(directory, [...diff, "HEAD", "--", "."]).catch(() => "")]
  const untracked = await runGit(directory, ["ls-files", "--others", "--exclude-standard", "-z"])
  for (const file of untracked.split("\0").filter(Boolean)) {
    patches.push(await runGit(directory, [...diff, "--no-index", "--", "/dev/null", file], { worstStatus: 1 }))
  }
  return patches.filter(Boolean).join("\n")
}
