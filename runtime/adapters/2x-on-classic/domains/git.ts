import { execFile } from "node:child_process"
import { promisify } from "node:util"
import pLimit from "p-limit"
import type { Editor } from "../../../opencode2/context.ts"
import { createTaggedError } from "../shapes/errors.ts"

export type Vcs = Parameters<Editor<"vcs">["add"]>[0]
export type Strategy = Parameters<Editor<"worktree">["add"]>[0]
type Change = Awaited<ReturnType<Vcs["status"]>>[number]

/** A repository's own config must not get to run a program, nor change the form of what is read. */
const SETTINGS = [
  "--no-optional-locks",
  "--literal-pathspecs",
  "-c",
  "core.fsmonitor=false",
  "-c",
  "core.quotepath=false",
]
const DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames"]

/** Rejects with git's own complaint. */
async function run(cwd: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)("git", [...SETTINGS, ...args], { cwd, maxBuffer: 2 ** 27 })).stdout
  } catch (error) {
    const { stdout, stderr, message } = error as Error & { stdout?: string; stderr?: string }
    // With `--no-index`, git takes a difference for a failure.
    if (stdout && args.includes("--no-index")) return stdout
    throw new Error(stderr?.trim() || message)
  }
}

/** The lines of an answer, of which there are none where git fails. */
async function ask(cwd: string, ...args: string[]): Promise<string[]> {
  return (await run(cwd, ...args).catch(() => "")).split(args.includes("-z") ? "\0" : "\n").filter(Boolean)
}

export async function findGitFolder(cwd: string): Promise<string | undefined> {
  return (await ask(cwd, "rev-parse", "--path-format=absolute", "--git-common-dir"))[0]
}

const findBranch = async (cwd: string): Promise<string | undefined> => (await ask(cwd, "branch", "--show-current"))[0]

async function findRef(cwd: string, name: string): Promise<{ name: string; ref: string } | undefined> {
  const [ref] = await ask(cwd, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name)
  const short = ref && /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1]
  return short ? { name: short, ref } : undefined
}

async function findDefault(cwd: string): Promise<{ name: string; ref: string } | undefined> {
  const remotes = await ask(cwd, "remote")
  const remote = ["origin", "upstream"].find((name) => remotes.includes(name)) ?? remotes[0]
  const local = [...(await ask(cwd, "config", "init.defaultBranch")), "main", "master"]
  for (const name of [`refs/remotes/${remote}/HEAD`, ...local.map((each) => `refs/heads/${each}`)]) {
    const found = await findRef(cwd, name)
    if (found) return found
  }
  return undefined
}

/** What differs between `range` and the working tree, or within `range` where that has two ends. */
async function listChanges(root: string, directory: string, range: string[]): Promise<(Change & { diff: string[] })[]> {
  const changes = new Map<string, Change & { diff: string[] }>()
  const count = (line = ""): { additions: number; deletions: number } => {
    const [additions = 0, deletions = 0] = line.split("\t", 2).map((number) => Number(number) || 0)
    return { additions, deletions }
  }
  const kinds = range.length ? await ask(root, ...DIFF, "--name-status", "-z", ...range, "--", directory) : []
  const counts = range.length ? await ask(root, ...DIFF, "--numstat", "-z", ...range, "--", directory) : []
  for (const [at, line] of counts.entries()) {
    const [kind, file = ""] = kinds.slice(2 * at)
    const status = kind === "A" ? "added" : kind === "D" ? "deleted" : "modified"
    changes.set(file, { file, ...count(line), status, diff: [...range, "--", file] })
  }
  // Before the first commit there is nothing to compare with, and every file is new.
  const unseen = ["ls-files", "-z", "--exclude-standard", "--others", ...(range.length ? [] : ["--cached"])]
  await pLimit(8).map(range.length < 2 ? await ask(root, ...unseen, "--", directory) : [], async (file) => {
    const diff = ["--no-index", "--", "/dev/null", file]
    changes.set(file, { file, ...count((await ask(root, ...DIFF, "--numstat", ...diff))[0]), status: "added", diff })
  })
  return [...changes.values()].sort((one, other) => one.file.localeCompare(other.file))
}

const findHead = (cwd: string): Promise<string[]> => ask(cwd, "rev-parse", "--verify", "--quiet", "HEAD")

export const gitVcs: Vcs = {
  id: "git",
  name: "Git",
  info: async ({ directory }) => ({
    branch: { current: await findBranch(directory), default: (await findDefault(directory))?.name },
  }),
  async base({ directory }) {
    if (!(await findHead(directory)).length) return null
    const current = await findBranch(directory)
    const log = current ? await ask(directory, "reflog", "show", "--format=%gs", `refs/heads/${current}`) : []
    const origin = /^branch: Created from (?!HEAD$)(.+)/.exec(log.at(-1) ?? "")?.[1]
    const parent = origin ? await findRef(directory, origin) : undefined
    if (parent && parent.name !== current) return { ...parent, source: "reflog" }
    const usual = await findDefault(directory)
    if (usual && usual.name === current) return { ...usual, source: "default" }
    throw createTaggedError("Vcs.DiffError", "It is not known which branch this one is based on.")
  },
  async branches({ directory, search = "", limit }) {
    const order = ["--sort=refname", "--sort=-committerdate", "--format=%(refname:lstrip=2)"]
    const names = await ask(directory, "for-each-ref", ...order, "refs/heads", "refs/remotes")
    const words = search.trim().toLowerCase()
    return names.filter((name) => !name.endsWith("/HEAD") && name.toLowerCase().includes(words)).slice(0, limit)
  },
  async status({ directory, worktree }) {
    const changes = await listChanges(worktree, directory, await findHead(directory))
    return changes.map(({ diff: _diff, ...change }) => change)
  },
  async diff({ directory, worktree, mode, base, context }) {
    let range = await findHead(directory)
    if (mode === "committed" && !range.length) return []
    if (mode !== "working" && range.length) {
      const other = base ?? (await findDefault(directory))?.ref
      const [fork] = other ? await ask(directory, "merge-base", "--end-of-options", other, "HEAD") : []
      if (!fork)
        throw createTaggedError("Vcs.DiffError", `This branch shares no commit with ${other ?? "a default one"}.`)
      range = mode === "committed" ? [fork, "HEAD"] : [fork]
    }
    return pLimit(8).map(await listChanges(worktree, directory, range), async ({ diff, ...change }) => ({
      ...change,
      patch: await run(worktree, ...DIFF, `--unified=${context}`, ...diff).catch(() => ""),
    }))
  },
}

export function createGitStrategy(root: string): Strategy {
  return {
    id: "git",
    async create({ directory, sourceDirectory, branch = "HEAD" }) {
      await run(sourceDirectory, "worktree", "add", "--detach", "--", directory, branch)
      return { directory }
    },
    remove: async ({ directory, force }) =>
      void (await run(root, "worktree", "remove", ...(force ? ["--force"] : []), "--", directory)),
    async list(directory) {
      const lines = await ask(directory, "worktree", "list", "--porcelain")
      const folders = lines.flatMap((line) => /^worktree (.+)/.exec(line)?.[1] ?? [])
      return folders.map((directory, at) => ({ directory, type: at ? "worktree" : "root" }))
    },
  }
}
