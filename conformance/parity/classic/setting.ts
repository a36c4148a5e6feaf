import { readFileSync, writeFileSync } from "node:fs"
import { transformSync } from "esbuild"
import { CLASSIC_HOOKS } from "../../../profiles/opencode.ts"
import type { HostProfile } from "../../../profiles/types.ts"
import type { Host } from "../../host.ts"
import type { Sandbox } from "../../sandbox.ts"
import { LANGUAGE_SERVER, MCP_SERVER } from "./servers.ts"

export const LOG = "~/notes.jsonl"
export const WATCHED = "watched.md"
export const PAGE = "http://127.0.0.1:4875/page"

const SDK = { "@opencode-ai/plugin": "1.19.6", "@opencode-ai/sdk": "1.19.6" }
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="

/** Furnishes a project and a host for the tour. The reference host installs the recorder by itself, and runs it bare. */
export async function prepareHost(box: Sandbox, profile: HostProfile): Promise<Host> {
  await box.provide("rg")
  await createProject(box)
  await box.network.listen(
    (_request, response) => {
      response.setHeader("content-type", "text/html").end("<h1>A page</h1><p>Its text.</p>")
    },
    Number(new URL(PAGE).port),
  )
  for (const feature of ["BACKGROUND_SUBAGENTS", "FILEWATCHER"]) {
    box.env[`${profile.envPrefix}_EXPERIMENTAL_${feature}`] = "true"
  }

  // MiMo asks a plugin for the models only of a provider that can be used.
  box.env.ANTHROPIC_API_KEY = "none"

  const modalities = { input: ["text", "image"], output: ["text"] }
  const cost = { input: 1, output: 2 }
  const variants = { deep: { reasoningEffort: "high" } }
  const config = {
    enabled_providers: ["mock", "acme", "anthropic"],
    provider: { mock: { models: { m: { attachment: true, temperature: true, modalities, cost, variants } } } },
    permission: { "*": "allow", bash: { "*": "allow", "echo ask*": "ask" } },
    command: { greet: { template: "Play the user's command with $ARGUMENTS", description: "Greets" } },
    agent: { helper: { mode: "subagent", description: "Helps", prompt: "You help." } },
    skills: { paths: [box.path("skills")] },
    mcp: { tour: { type: "local", command: ["node", box.path("~/mcp.mjs")] } },
    lsp: { tour: { command: ["node", box.path("~/lsp.mjs")], extensions: [".tour"] } },
  }
  const host = await box.host(profile, { config, models: ["gpt-5"] })

  const source = readFileSync(new URL("recorder.ts", import.meta.url), "utf8")
  const files = { "index.js": transformSync(source, { loader: "ts" }).code }
  box.registry.publish({ name: "recorder", files, dependencies: SDK })
  if (profile.reference) await box.registry.stock(...Object.entries(SDK).map((each) => each.join("@")))
  else await host.install("recorder")
  const { plugin = ["recorder"] } = JSON.parse(box.read(host.configFile) ?? "{}") as { plugin?: string[] }
  const options = { log: box.path(LOG), hooks: CLASSIC_HOOKS, model: box.model.url }
  host.configure({ plugin: plugin.map((spec) => (spec.startsWith("recorder") ? [spec, options] : spec)) })
  return host
}

async function createProject(box: Sandbox): Promise<void> {
  box.write({
    "~/mcp.mjs": MCP_SERVER,
    "~/lsp.mjs": LANGUAGE_SERVER,
    "~/.gitconfig": "[user]\nname = Tour\nemail = tour@example.com\n[init]\ndefaultBranch = main\n",
    ".gitignore": ".*\n",
    "docs/notes.txt": "first line\nsecond line\nthird line\n",
    [WATCHED]: "",
    "docs/faulty.tour": "fault\n",
    "skills/bake/SKILL.md": "---\nname: bake\ndescription: Bakes bread\n---\nKnead well.\n",
  })
  writeFileSync(box.path("pixel.png"), PIXEL, "base64")
  // The first commit's hash is the project's id.
  const env = { GIT_AUTHOR_DATE: "2020-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" }
  const { code, output } = await box.exec(["sh", "-c", "git init && git add -f . && git commit -m first"], { env })
  if (code !== 0) throw new Error(`The tour needs git: ${output}`)
}
