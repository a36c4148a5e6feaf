import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { mkdir, realpath } from "node:fs/promises"
import path from "node:path"
import { locateFolders } from "../../../../profiles/folders.ts"
import type { Context, Location } from "../../../opencode2/context.ts"
import { createStorage } from "../client/storage.ts"
import type { AdapterContext } from "../context.ts"
import { createTaggedError } from "../shapes/errors.ts"
import type { Strategy } from "./git.ts"

type Worktrees = Omit<Context["worktree"], "transform" | "reload">

/** The working folders of this project: git's, and those that a plugin's strategy has made. */
export function createWorktrees(adapter: AdapterContext, { project }: Location): Worktrees {
  const { plugin, announce } = adapter
  /** The strategy of each folder, which a strategy's own `list` need not know. */
  const made = createStorage(plugin.host, project.id, "worktrees")
  const call = { signal: new AbortController().signal }

  /** The one for new worktrees comes first. */
  async function listStrategies(projectID: string): Promise<[Strategy, ...Strategy[]]> {
    if (projectID !== project.id) adapter.refuse("worktree", "it reaches only the plugin's own project")
    const strategies: [Strategy, ...Strategy[]] = [(await import("./git.ts")).createGitStrategy(project.canonical)]
    adapter.replayAll("worktree", { add: (strategy) => void strategies.unshift(strategy) })
    return strategies
  }

  const list: Worktrees["list"] = async ({ projectID }) => {
    const found = new Map<string, string | undefined>([[project.canonical, undefined]])
    for (const { key, value } of (await made.scan({ prefix: "", limit: Infinity })).entries)
      found.set(key, String(value))
    for (const strategy of await listStrategies(projectID)) {
      for (const { directory, type } of await strategy.list(project.canonical, call)) {
        if (!found.has(directory)) found.set(directory, type === "worktree" ? strategy.id : undefined)
      }
    }
    return [...found]
      .flatMap(([directory, strategy]) => (existsSync(directory) ? { directory, strategy } : []))
      .reverse()
  }

  return {
    list,
    // `list` asks the strategies each time, so there is nothing to bring up to date.
    refresh: async ({ projectID }) => void (await listStrategies(projectID)),
    async create({ projectID, from = project.canonical, branch, directory: given, name = randomUUID().slice(0, 8) }) {
      const [strategy] = await listStrategies(projectID)
      const parent = given ?? path.join(locateFolders(plugin.host).data, "worktree", project.id.slice(0, 6))
      await mkdir(parent, { recursive: true })
      let wanted = path.resolve(parent, name)
      for (let number = 2; existsSync(wanted); number++) wanted = path.resolve(parent, `${name}-${number}`)
      const created = await strategy.create({ directory: wanted, sourceDirectory: from, branch }, call)
      const directory = await realpath(created.directory)
      await made.set(directory, strategy.id)
      announce("worktree.updated", { projectID })
      return { directory }
    },
    async remove({ projectID, directory: given, force }) {
      const directory = await realpath(given)
      const entry = (await list({ projectID })).find((each) => each.directory === directory)
      const strategy = (await listStrategies(projectID)).find(({ id }) => id === entry?.strategy)
      if (!strategy) {
        throw createTaggedError("Worktree.InvalidDirectoryError", `${directory} is no worktree of this project.`, {
          directory,
        })
      }
      await strategy.remove({ directory, force }, call)
      await made.remove(directory)
      announce("worktree.updated", { projectID })
    },
  }
}
