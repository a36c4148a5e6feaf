// Host: MiMo Code 0.1.15 (quirk `unhookedWorkflowTool`)
// Behaviour: A workflow's `readFile`, `writeFile` and `glob` skip the tool hooks.
// To see it without OCP: throw in `tool.execute.before` for `read`, and run a workflow that returns `readFile(".env")`.
// The model gets the file.
//
// A prelude would miss the built-in, saved and resumed workflows, whose text passes no hook. But MiMo starts every run
// alike: it opens the run's journal with `Bun.file`, and later copies the run's functions into a new sandbox with
// `Object.entries`. There OCP puts checked functions in their place, out of the script's reach.

import { Hash } from "node:crypto"
import path from "node:path"
import type { PluginInput } from "@opencode-ai/plugin"
import { getTransport } from "../../../../plugin/client-transport.ts"
import { type PatchReporter, reportPatch } from "../../../../process/self-check.ts"
import { shared } from "../../../../process/shared-state.ts"
import { interceptCalls, listFirstArguments } from "../../../../process/wrap.ts"
import { type Fields, fields, list } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"

/** A project that has a plugin with a tool hook. */
interface Project {
  input: PluginInput
  /** Answers the same requests as an `exec` script's gate. `run` has the `sessionID` and `callID` for the hooks. */
  runHooks(request: Fields, run: Fields): Promise<Fields>
}

interface Workflows {
  /** By their folder. */
  projects: Map<string, Project>
  /** The folder of each session that has used a workflow, the latest last. */
  sessions: Map<string, string>
  /** Whether any run has been given the checked functions. */
  hasGuardedRun?: true
  report: PatchReporter
}

/** Those of a run's functions that OCP replaces or calls. */
interface RunFunctions {
  readFile(file: unknown): Promise<string | null>
  writeFile(file: unknown, text: unknown): Promise<void>
  glob(pattern: unknown): Promise<string[]>
  exists(file: unknown): Promise<boolean>
  workflow(name: unknown): Promise<unknown>
}

const JOURNAL = /[\\/]wf_[\w-]+\.jsonl$/
/** MiMo names a child run by hashing the parent's id, followed by a digest and a count. */
const CHILD_SEED = /^(wf_[\w-]+)[\da-f]{64}:\d+$/

/** To be told of each call to the workflow tool. */
interface Watcher {
  before(call: Fields): void
  after(call: Fields, result?: Fields): void
}

/** Has the project's hooks check its workflows. */
export function guardWorkflows(project: Project, report: PatchReporter): Watcher {
  const workflows = shared("classic.workflows.1", () => interceptRuns(report))
  const { directory } = project.input
  workflows.projects.set(directory, project)
  return {
    before: ({ sessionID }) => void workflows.sessions.set(String(sessionID), directory),
    after({ args }, result) {
      const hasRun = fields(args).operation === "run" && fields(result?.metadata).status === "completed"
      if (hasRun && !workflows.hasGuardedRun) reportPatch(report, "workflow", "its guards miss a workflow's files")
    },
  }
}

/** Runs once in a process. `Object.entries` stays as it is until the first workflow starts. */
function interceptRuns(report: PatchReporter): Workflows {
  const workflows: Workflows = { projects: new Map(), sessions: new Recent(1024), report }
  let isWatching = false
  interceptCalls("Bun.file", (args, open) => {
    if (!isWatching && typeof args[0] === "string" && JOURNAL.test(args[0])) {
      isWatching = true
      interceptEntries(workflows)
    }
    return open(args)
  })
  return workflows
}

function interceptEntries(workflows: Workflows): void {
  const has = (found: [string, unknown][], name: string): boolean =>
    found.some(([key, value]) => key === name && typeof value === "function")
  interceptCalls("Object.entries", (args, listEntries) => {
    const found = listEntries(args) as [string, unknown][]
    if (!has(found, "workflow") || !has(found, "agent") || !has(found, "readFile")) return found
    workflows.hasGuardedRun = true
    const own = args[0] as RunFunctions
    return listEntries([{ ...own, ...withHooks(own, workflows) }])
  })
}

function withHooks(own: RunFunctions, workflows: Workflows): Partial<RunFunctions> {
  let found: Promise<Run> | undefined
  let serial = 0

  /** Passes one call through the hooks, and gives the text that they leave of its result. */
  async function pass(
    describe: (root: string) => Fields,
    act: (args: Fields) => Promise<string | null>,
  ): Promise<string | null> {
    found ??= findRun(own, workflows)
    const { root, ask } = await found
    const request: Fields = { ...describe(root), id: ++serial }
    const args = fields((await ask(request)).args ?? request.args)
    const output = await act(args)
    if (output === null) return null
    const { result = { output } } = await ask({ ...request, args, result: { output } })
    return String(fields(result).output)
  }

  return {
    readFile: (file) =>
      pass(
        (root) => ({ file: "read", args: { filePath: path.resolve(root, String(file)) } }),
        ({ filePath }) => own.readFile(filePath),
      ),
    async writeFile(file, text) {
      await pass(
        (root) => ({ file: "write", args: { filePath: path.resolve(root, String(file)), content: String(text) } }),
        ({ filePath, content }) => own.writeFile(filePath, content).then(() => ""),
      )
    },
    async glob(pattern) {
      const lines = await pass(
        (root) => ({ tool: "glob", args: { pattern: String(pattern), path: root } }),
        async (args) => (await own.glob(args.pattern)).join("\n"),
      )
      return lines ? lines.split("\n") : []
    },
  }
}

interface Run {
  /** The folder that its paths start from. */
  root: string
  ask(request: Fields): Promise<Fields>
}

/** MiMo keeps a run's folder and id in closures. Two calls that change nothing make it show them, even by failing. */
async function findRun(own: RunFunctions, workflows: Workflows): Promise<Run> {
  const [root] = listFirstArguments(path, "resolve", () => own.exists(".").catch(() => {}))
  const hashed = listFirstArguments(Hash.prototype, "update", () => own.workflow("").catch(() => {}))
  const runID = hashed.map((text) => CHILD_SEED.exec(text)?.[1]).find(Boolean)
  if (!root || !runID) {
    reportPatch(workflows.report, "workflow", "a workflow's files cannot be checked, and are refused")
    throw new Error("Plugin guards cannot check this workflow's files, so they are refused.")
  }

  const [sessionID, project] = await findOwner(runID, root, workflows)
  // Without a project, the run is that of one that has no tool hooks, in the same server.
  return { root, ask: async (request) => (await project?.runHooks(request, { sessionID, callID: runID })) ?? {} }
}

/** A run's session and project. MiMo lists runs only by session. */
async function findOwner(runID: string, root: string, { projects, sessions }: Workflows): Promise<[string, Project?]> {
  async function hasRun({ input }: Project, sessionID: string): Promise<boolean> {
    const request = { url: "/workflows", query: { sessionID }, throwOnError: true }
    const listed = await getTransport(input.client)?.get(request)
    return list(listed?.data).some((run) => run.runID === runID)
  }
  for (const [sessionID, folder] of [...sessions].reverse()) {
    const project = projects.get(folder)
    if (project && (await hasRun(project, sessionID))) return [sessionID, project]
  }
  // A resumed run may be of a session that has made no call since the host started. It works in the worktree.
  const project = [...projects.values()].findLast(({ input }) => input.worktree === root)
  if (!project) return [""]
  for (const { id } of (await project.input.client.session.list()).data ?? []) {
    if (!(await hasRun(project, id))) continue
    sessions.set(id, project.input.directory)
    return [id, project]
  }
  return ["", project]
}
