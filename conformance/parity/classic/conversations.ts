import { takesOperations, wrapOperation } from "../../../runtime/tools/names.ts"
import type { Host } from "../../host.ts"
import type { Call, Turn } from "../../model.ts"
import type { Guide } from "./guide.ts"
import { PAGE, WATCHED } from "./setting.ts"

export type Stop = (guide: Guide) => Promise<unknown>

const OPTIONS = ["Red", "Blue"].map((label) => ({ label, description: `The colour ${label}` }))
export const QUESTION = { questions: [{ question: "Which colour?", header: "Colour", options: OPTIONS }] }

const TOOL_GROUPS = ["read", "search", "change", "shell", "others", "todo"] as const

function useTools(group: (typeof TOOL_GROUPS)[number], model: string): [string, Stop] {
  const name = `${group}-${model}`
  const stop: Stop = async (guide) =>
    guide.say(await guide.open(name, `mock/${model}`), `Play ${name}`, listToolCalls(guide.host, model)[group])
  return [name, stop]
}

function listToolCalls(host: Host, model: string): Record<(typeof TOOL_GROUPS)[number], Call[]> {
  const { box, profile } = host
  const call = host.call.bind(host)
  const made = box.path(`made-by-${model}.txt`)
  const patchText = `*** Begin Patch\n*** Add File: ${made}\n+one\n*** Update File: docs/notes.txt\n@@\n-third line\n+last line\n*** End Patch`
  const todo = takesOperations(profile, "todowrite")
    ? call("todowrite", wrapOperation(profile, { action: "create", summary: "Bake" }))
    : call("todowrite", { todos: [{ content: "Bake", status: "pending", priority: "medium" }] })
  return {
    read: [
      call("read", { filePath: box.path("docs/notes.txt") }),
      call("read", { filePath: box.path("docs/notes.txt"), offset: 2, limit: 1 }),
      call("read", { filePath: box.path("docs") }),
      call("read", { filePath: box.path("docs/absent.md") }),
    ],
    search: [call("glob", { pattern: "docs/*.txt" }), call("grep", { pattern: "second", include: "*.txt" })],
    change: model.startsWith("gpt-")
      ? [call("apply_patch", { patchText })]
      : [
          call("write", { filePath: made, content: "one\ntwo\n" }),
          call("edit", { filePath: made, oldString: "two", newString: "three" }),
        ],
    shell: [call("bash", { command: "echo out" }), call("bash", { command: "echo bad >&2; exit 3" })],
    others: [call("webfetch", { url: PAGE, format: "markdown" }), call("skill", { name: "bake" })],
    todo: [todo],
  }
}

/** 2.x offers a user's MCP tools only inside a script. */
function callMcpTool(name: string): Turn {
  const [tool, args] = [`tour_${name}`, { text: "Echoed" }]
  const code = `return await tools.tour.${name}(${JSON.stringify(args)})`
  return ({ tools }) => (tools[tool] ? { tool, args } : { tool: "execute", args: { code } })
}

/** A turn in which the model's call waits for an answer. */
async function answerCall(guide: Guide, name: string, call: Call, answer: (session: string) => Promise<unknown>) {
  const session = await guide.open(name)
  await Promise.all([guide.say(session, `Play ${name}`, [call]), answer(session)])
}

function askPermission(name: string, reply: "once" | "reject"): Stop {
  return (guide) =>
    answerCall(guide, name, guide.host.call("bash", { command: "echo ask" }), async (session) =>
      guide.user.answerPermission(session, await guide.user.findPermission(session), reply),
    )
}

function askQuestion(name: string, label?: string): Stop {
  return (guide) =>
    answerCall(guide, name, guide.host.call("question", QUESTION), async (session) =>
      guide.user.answerQuestion(session, await guide.user.findQuestion(session), label),
    )
}

const play =
  (name: string, turns: (host: Host) => Turn[]): Stop =>
  async (guide) =>
    guide.say(await guide.open(name), `Play ${name}`, turns(guide.host))

/** What the user and the model do. Each stop has sessions of its own, so that one difference does not cause others. */
export const CONVERSATIONS: Record<string, Stop> = {
  async greeting(guide) {
    await guide.say(await guide.sayUntitled("greeting"), "Play the second turn", ["Hello again."])
  },
  ...Object.fromEntries(TOOL_GROUPS.map((group) => useTools(group, "m"))),
  // GPT models get another tool for changes. MiMo lets them read and search only through the shell.
  ...Object.fromEntries((["change", "shell"] as const).map((group) => useTools(group, "gpt-5"))),
  variant: async (guide) => guide.say(await guide.open("variant"), "Play variant", [], { variant: "deep" }),
  own: play("own", () => [{ tool: "own", args: { text: "mine" } }]),
  mcp: play("mcp", () => ["echo", "grow"].map(callMcpTool)),
  diagnostics: play("diagnostics", (host) => {
    const filePath = host.box.path("docs/faulty.tour")
    return [host.call("read", { filePath }), host.call("edit", { filePath, oldString: "fault", newString: "flaw" })]
  }),
  async files(guide) {
    const files = [
      { name: "pixel.png", mime: "image/png" },
      { name: "skills/bake/SKILL.md", mime: "text/plain" },
    ]
    await guide.say(await guide.open("files"), "Play files", [], { files })
  },
  image: play("image", (host) => [host.call("read", { filePath: host.box.path("pixel.png") })]),
  subagent: play("subagent", (host) => {
    host.box.model.script("Play the child", [host.call("bash", { command: "echo child" }), "The child's answer."])
    return [host.call("task", { description: "Help", prompt: "Play the child", subagent_type: "helper" })]
  }),
  async background(guide) {
    const { host } = guide
    const job = { description: "Help", prompt: "Play the late child", subagent_type: "helper" }
    const { operations } = host.profile
    const call = operations
      ? { ...host.call("task", job), args: wrapOperation(host.profile, { action: operations.spawn.at(-1), ...job }) }
      : host.call("task", { ...job, background: true })
    const session = await guide.open("background")
    // The child answers only when its parent has gone idle, which the answer then wakes.
    const turn = guide.say(session, "Play background", [call, "Started.", "Heard back."])
    host.box.model.script(job.prompt, [() => turn.then(() => "The late answer.")])
    await turn
    await guide.waitForNote('"kind":"event"', session, "Heard back.")
  },
  allowed: askPermission("allowed", "once"),
  refused: askPermission("refused", "reject"),
  answered: askQuestion("answered", "Red"),
  dismissed: askQuestion("dismissed"),
  limited: play("limited", () => {
    const replies = [{ status: 429, message: "Rate limit reached" }]
    return [() => replies.shift() ?? "At last."]
  }),
  failed: play("failed", () => [{ status: 400, message: "A bad request" }]),
  async aborted(guide) {
    const session = await guide.open("aborted")
    const abort = (): Promise<never> => guide.user.abort(session).then(() => new Promise(() => {}))
    await guide.say(session, "Play aborted", [abort])
  },
  async compacted(guide) {
    const session = await guide.open("compacted")
    await guide.say(session, "Play before the summary", ["Said before."])
    await guide.user.compact(session)
    await guide.say(session, "Play after the summary", ["Said after."])
  },
  overflowed: play("overflowed", (host) => [fillContext(host)]),
  "user-command": async (guide) => guide.user.command(await guide.open("user-command"), "greet", "one two"),
  "plugin-command": async (guide) => guide.user.command(await guide.open("plugin-command"), "added", "one two"),
  async forked(guide) {
    const session = await guide.open("original")
    await guide.say(session, "Play before the fork", ["Said before."])
    await guide.say(guide.label(await guide.user.fork(session), "forked"), "Play after the fork", ["Said after."])
  },
  async branch({ host }) {
    host.box.write({ [WATCHED]: "Changed\n" })
    await host.box.exec(["git", "checkout", "-b", "other"])
  },
}

/** A call after which the model reports a full context, once. */
export function fillContext(host: Host): Turn {
  const calls = [{ ...host.call("bash", { command: "echo full" }), tokens: 199_000 }]
  return () => calls.shift() ?? "done"
}

/** Stops that end the running plugin, and so come last. */
export const RESTARTS: Record<string, Stop> = {
  async resumed(guide) {
    const session = await guide.open("resumed")
    await guide.say(session, "Play before the restart", ["Said before."])
    await guide.waitForNote('"name":"session.idle"', session)
    await guide.startHost()
    await guide.say(session, "Play after the restart", ["Said after."])
  },
  async login(guide) {
    const session = await guide.open("login", "acme/a")
    await guide.user.logIn("acme", { team: "blue" }, "right")
    await guide.waitForNote("auth methods")
    await guide.say(session, "Play login")
    const { headers } = guide.host.box.model.requests.at(-1) ?? {}
    guide.sightings.push(["hook auth provider", "effect", headers?.authorization])
  },
}
