import { execFile } from "node:child_process"
import { randomBytes } from "node:crypto"
import { existsSync, realpathSync } from "node:fs"
import path from "node:path"
import { getMessage } from "../../../../../profiles/error.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { isRepository, runGit } from "../../../../plugin/routes/git.ts"
import { swallow } from "../../../../report/trace.ts"
import { fields, text } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Handler, type Input, type Routes } from "../routes.ts"
import { callHost, listItems, type Place } from "./host.ts"
import { locateWorktrees, readCurrentProject } from "./projects.ts"
import { readVcs } from "./vcs.ts"

export const WORKTREES: Routes = {
  "GET /experimental/worktree": async (adapter, place) => (await readCurrentProject(adapter, place)).sandboxes,
  "POST /experimental/worktree": inRepository("WorktreeCreateFailedError", create),
  "DELETE /experimental/worktree": inRepository("WorktreeRemoveFailedError", (adapter, input) =>
    removeWorktree(adapter, input, readBody(input, { directory: "string" }).directory),
  ),
  "POST /experimental/worktree/reset": inRepository("WorktreeResetFailedError", reset),

  // A project's copies are what 2.x calls worktrees.
  "POST /experimental/project/{id}/copy"(adapter, input) {
    const { strategy, ...body } = readBody(input, { strategy: "string", directory: "string", name: "string?" })
    if (strategy !== "git_worktree") throw refuseCopy(`Project copy strategy unavailable: ${strategy}`)
    return callForCopy(adapter, input, "POST /api/worktree", body)
  },
  "DELETE /experimental/project/{id}/copy": (adapter, input) =>
    callForCopy(adapter, input, "DELETE /api/worktree", readBody(input, { directory: "string", force: "boolean" })),
  "POST /experimental/project/{id}/copy/refresh": (adapter, input) =>
    callForCopy(adapter, input, "POST /api/worktree/refresh", {}),

  async "POST /experimental/project/{id}/copy/generate-name"({ context }, input) {
    const task = readBody(input, { context: "string?" }).context?.trim()
    const prompt = `Name this task in two or three words, and say nothing else:\n${task}`
    const answer = task ? await context.generate.text({ prompt }).catch(swallow("naming a copy")) : undefined
    return { name: toSlug(answer?.text.trim().split(/\s+/).slice(0, 3).join(" ")) || createSuffix() }
  },
}

const toSlug = (name = ""): string =>
  name
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join("-") ?? ""
const createSuffix = (): string => randomBytes(4).toString("hex")

function callForCopy(adapter: AdapterContext, input: Input, route: string, body: object): Promise<unknown> {
  return callHost(adapter, input, route, { body: { ...body, projectID: input.id } }).catch((error: unknown) => {
    const { message = getMessage(error), forceRequired } = fields(fields(error).data)
    throw refuseCopy(message, forceRequired)
  })
}

function refuseCopy(message: unknown, forceRequired: unknown = null): Error {
  return createRefusal(400, { name: "ProjectCopyError", data: { message, forceRequired } })
}

/** Gives any failure of the handler the name that OpenCode 1.x has for it. */
function inRepository(failure: string, handler: Handler): Handler {
  const refuse = (name: string, message: string): Error => createRefusal(400, { name, data: { message } })
  return async (adapter, input) => {
    if (!(await isRepository(input.directory))) {
      throw refuse("WorktreeNotGitError", "Worktrees are only supported for git projects")
    }
    try {
      return await handler(adapter, input)
    } catch (error) {
      const { answer, data } = fields(error)
      throw fields(answer).name === "BadRequest"
        ? error
        : refuse(failure, text(fields(data).message) ?? getMessage(error))
    }
  }
}

/** The host makes and registers a worktree, detached. This one is in the folder where OpenCode 1.x would put it. */
export async function createWorktree(adapter: AdapterContext, place: Place, name?: string): Promise<string> {
  const { id: projectID } = await readCurrentProject(adapter, place)
  const branch = (await runGit(place.directory, ["rev-parse", "HEAD"])).trim()
  const body = { projectID, directory: path.join(locateWorktrees(adapter), projectID), name, branch }
  return (await callHost<Place>(adapter, place, "POST /api/worktree", { body })).directory
}

async function create(adapter: AdapterContext, input: Input): Promise<unknown> {
  const { name: wanted, startCommand } = readBody(input, { name: "string?", startCommand: "string?" })
  const slug = toSlug(wanted)
  const isTaken = await runGit(input.directory, ["branch", "--list", `opencode/${slug}`])
  const directory = await createWorktree(adapter, input, isTaken ? `${slug}-${createSuffix()}` : slug || undefined)
  const name = path.basename(directory)
  const branch = `opencode/${name}`
  await runGit(directory, ["checkout", "-b", branch])
  // OpenCode 1.x opens the new project, and so starts its plugins, without waiting for it.
  listItems(adapter, { directory }, "agent").catch(swallow("opening a worktree"))
  start(directory, startCommand)
  return { name, branch, directory }
}

/** OpenCode 1.x also deletes a folder that is no worktree. That is refused here. */
export async function removeWorktree(adapter: AdapterContext, place: Place, directory: string): Promise<true> {
  if (!existsSync(directory)) return true
  const worktree = await findWorktree(place, directory, "remove")
  const branch = (await runGit(worktree, ["branch", "--show-current"])).trim()
  const { id: projectID, worktree: primary } = await readCurrentProject(adapter, place)
  await callHost(adapter, { directory: worktree }, "DELETE /api/debug/location")
  await runGit(primary, ["worktree", "remove", "--force", worktree])
  if (branch) await runGit(primary, ["branch", "-D", branch])
  await callHost(adapter, { directory: primary }, "POST /api/worktree/refresh", { body: { projectID } })
  return true
}

async function reset(adapter: AdapterContext, input: Input): Promise<true> {
  const worktree = await findWorktree(input, readBody(input, { directory: "string" }).directory, "reset")
  const { default: branch } = (await readVcs(adapter, input)).branch
  if (!branch) throw new Error("Default branch not found")
  const isShared = await runGit(worktree, ["branch", "--remotes", "--list", `origin/${branch}`])
  if (isShared) await runGit(worktree, ["fetch", "origin", branch])
  await runGit(worktree, ["reset", "--hard", isShared ? `origin/${branch}` : branch, "--"])
  await runGit(worktree, ["clean", "-ffdx"])
  await runGit(worktree, ["submodule", "update", "--init", "--recursive", "--force"])
  await runGit(worktree, ["submodule", "foreach", "--recursive", "git clean -fdx"])
  start(worktree, (await readCurrentProject(adapter, input)).commands?.start)
  return true
}

/** One of the repository's worktrees, other than its first and the one that asks. */
async function findWorktree({ directory }: Place, given: string, verb: string): Promise<string> {
  const target = existsSync(given) ? realpathSync(given) : given
  const listing = await runGit(directory, ["worktree", "list", "--porcelain"])
  const all = [...listing.matchAll(/^worktree (.+)/gm)].map(([, folder = ""]) => path.resolve(folder))
  const own = path.resolve((await runGit(directory, ["rev-parse", "--show-toplevel"])).trim())
  if (target === all[0] || target === own) throw new Error(`Cannot ${verb} the primary workspace`)
  if (!all.includes(target)) throw new Error("Worktree not found")
  return target
}

/** As on OpenCode 1.x, nothing waits for a start command. */
function start(cwd: string, command?: string): void {
  if (!command?.trim()) return
  execFile("bash", ["-lc", command], { cwd, maxBuffer: 2 ** 28 }, (error) => {
    if (error) swallow("running a worktree's start command")(error)
  }).stdin?.end()
}
