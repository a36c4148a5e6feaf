import { readdirSync, readFileSync } from "node:fs"
import { retry } from "es-toolkit/function"
import type { HostProfile } from "../../../profiles/types.ts"
import type { Fields } from "../../../runtime/util/plain.ts"
import type { ModelRequest } from "../../chat.ts"
import type { Host } from "../../host.ts"
import type { Reply, Turn } from "../../model.ts"
import { Sandbox } from "../../sandbox.ts"
import { createNormaliser } from "../normalise.ts"
import { addSighting, type TourRecord } from "../record.ts"
import { createCatalog } from "./catalog.ts"
import { listEffects, type Sighting } from "./effects.ts"
import type { Inventory } from "./inventory.ts"
import { nameIds } from "./name-ids.ts"
import { type Errand, runErrand } from "./user.ts"

export interface Tour {
  record: TourRecord
  /** The paths of the methods that the host's context has. */
  methods: string[]
  /** What OCP printed for the user. */
  warnings: string[]
  /** Why the tour did not reach its end. */
  failures: string[]
}

const PLUGIN = new URL("plugin/", import.meta.url)

/** Answers whatever it is asked as an MCP server with one tool. */
const MCP_SERVER = `import { createInterface } from "node:readline"
for await (const line of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line)
  const server = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "p", version: "1" } }
  const tools = [{ name: "ping", description: "Pings", inputSchema: { type: "object", properties: {} } }]
  const result = { ...server, tools, content: [{ type: "text", text: "pong" }] }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }))
}`

const REPOSITORY = [
  "git init -q -b main",
  "git add kept.txt sub",
  "git commit -qm first",
  "git switch -qc topic main",
  "git add committed.txt",
  "git commit -qm second",
  "echo more >> kept.txt",
].join(" && ")

/** Has the recording plugin take its tour: on OpenCode 2.x bare, and on a classic host with OCP. */
export function takeTour(profile: HostProfile, { hooks }: Inventory): Promise<Tour> {
  return Sandbox.use(async (box) => {
    const permission = { bash: { "*": "allow", "echo rule-asks*": "ask" } }
    const host = await box.host(profile, { config: { permission, snapshot: false } })
    await prepareProject(host)
    writeScripts(host)

    const [loaded, ended] = [createSignal(), createSignal()]
    const options: Fields & { recordFile: string } = {
      greeting: "hello",
      hooks,
      directory: box.project,
      modelURL: box.model.url,
      mcpCommand: [process.execPath, box.path("~/mcp.mjs")],
      recordFile: box.path("~/record.json"),
      startURL: await box.network.listen(() => loaded.promise.then(() => ({}))),
      userURL: await box.network.listen(async ({ url }) => {
        const errand = Object.fromEntries(new URL(url ?? "", "http://user").searchParams) as unknown as Errand
        return { outcome: await runErrand(server, isClassic, errand).catch(String) }
      }),
      endURL: await box.network.listen(() => ({ ended: ended.send() })),
    }
    const files = readdirSync(PLUGIN).map((name) => [name, readFileSync(new URL(name, PLUGIN), "utf8")])
    const peerDependencies = { "@opencode/plugin": "*" }
    const peerDependenciesMeta = { "@opencode/plugin": { optional: true } }
    box.registry.publish({ name: "recorder", peerDependencies, peerDependenciesMeta, files: Object.fromEntries(files) })
    host.configure({ plugin: [["recorder", options]] })
    const isClassic = profile.pluginApi === "classic"
    if (isClassic) await host.install("recorder")

    const server = await host.serve()
    // 2.x stops waiting for its plugins after a while, and says so with this status.
    const open = (): Promise<unknown> => server.request("GET", isClassic ? "/agent" : "/api/agent")
    await retry(open, { retries: 20, shouldRetry: (error) => String(error).includes("gave 503") })
    loaded.send()
    await Promise.race([ended.promise, server.command.finish(600_000)])
    const { sightings = [], methods = [], error } = JSON.parse(box.read(options.recordFile) ?? '{"error":"no record"}')
    const seen: Sighting[] = [...sightings, ...listEffects(box.model.requests, host)]
    const normalise = createNormaliser(host, nameIds(seen))
    const record: TourRecord = {}
    for (const { item, key, value } of seen) addSighting(record, item, key, normalise(value))
    const { output } = server.command
    const failures = error ? [`The tour broke off on ${profile.name}: ${error}\n${output}`] : []
    return { record, methods, warnings: output.match(/^\[ocp\].*/gm) ?? [], failures }
  })
}

function createSignal(): { promise: Promise<void>; send(): void } {
  let send = (): void => {}
  const promise = new Promise<void>((resolve) => {
    send = resolve
  })
  return { promise, send }
}

async function prepareProject({ box, profile }: Host): Promise<void> {
  box.write({
    "kept.txt": "one\n",
    "committed.txt": "two\n",
    "untracked.txt": "three\n",
    "sub/notes.txt": "notes\n",
    "~/.gitconfig": "[user]\nname = Tour\nemail = tour@example.invalid\n",
    "~/.config/git/ignore": ".*\n",
    "~/mcp.mjs": MCP_SERVER,
    "~/catalog.json": createCatalog(box.model.url),
  })
  Object.assign(box.env, { TOUR_VARIABLE: "set", [`${profile.envPrefix}_MODELS_PATH`]: box.path("~/catalog.json") })
  const { code, output } = await box.exec(["sh", "-c", REPOSITORY])
  if (code !== 0) throw new Error(`The tour's repository could not be made:\n${output}`)
}

/** The model's part in each scene of plugin/sessions.js. */
function writeScripts(host: Host): void {
  const { model } = host.box
  const echo = (text: string): Turn => ({ tool: "echo", args: { text } })
  const run = (command: string): Turn => host.call("bash", { command })
  const options = ["Red", "Blue"].map((label) => ({ label, description: `The colour ${label}` }))
  const question = { tool: "question", args: { questions: [{ question: "Which colour?", header: "Colour", options }] } }
  let attempts = 0
  const scripts: Record<string, Turn[]> = {
    tools: [
      ...["hello", "edit the input", "edit the result", "fail", "assert"].map(echo),
      { tool: "pinger_ping" },
      host.call("read", { filePath: host.box.path("kept.txt") }),
    ],
    shell: ["echo $TOUR_ADDED", "echo rewrite-me", "echo hook-says-deny", "echo rule-asks hook-says-allow"].map(run),
    "renamed-call": [echo("change the tool")],
    edits: ["AS-SENT"],
    retried: [() => (attempts++ ? "at last" : { status: 429, message: "slow down" })],
    failed: [{ status: 400, message: "a model error" }],
    parent: [host.call("task", { description: "look", prompt: "look around", subagent_type: "scout" })],
    asked: [run("echo hook-says-ask")],
    errands: [question, question],
    stopped: [run("sleep 60")],
  }
  for (const [scene, turns] of Object.entries(scripts)) model.script(`scene ${scene}`, turns)
  model.override = answerAside
}

/** Titles, summaries and generated texts. OpenCode 2.x takes only a summary that has its headings. */
function answerAside({ isAgent, text, headers, tools }: ModelRequest): Reply | undefined {
  // MiMo asks for a title through this tool.
  if (tools.StructuredOutput) return { tool: "StructuredOutput", args: { title: "An aside" } }
  if (headers["x-model-request"] === "compaction") return "## Objective\n- A summary"
  return isAgent && !text.includes("GENERATE-MESSAGE") ? undefined : "An aside"
}
