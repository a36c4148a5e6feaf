import { pathToFileURL } from "node:url"
import { parse } from "jsonc-parser"
import { getMessage } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { createToolNames } from "../../runtime/tools/names.ts"
import { type ModelRequest, readRequest, type Tool } from "../chat.ts"
import type { Host } from "../host.ts"
import type { Turn } from "../model.ts"
import type { Package } from "../packages.ts"
import { builtFile } from "../places.ts"
import { Sandbox } from "../sandbox.ts"

/** A plugin to study, with all that it installs. */
export interface Subject {
  spec: string
  packages: Package[]
}

/** All that one host start showed. */
export interface Observation {
  /** Such as "agent plan" or "hook chat.params". */
  facts: Set<string>
  /** Under OpenCode 1.x's names. */
  tools: Map<string, Tool>
  /** The lines of the first prompt. */
  lines: Set<string>
  /** Why the host did not get as far as the model. */
  failure?: string
}

/** Holds one short conversation on a host: alone, with a plugin, or with a plugin that OCP installed. */
export function observe(profile: HostProfile, subject?: Subject, ocp = false): Promise<Observation> {
  return Sandbox.use(async (box) => {
    const host = await box.host(profile)
    box.env.OCP_WITNESS_FILE = box.path("~/witness")
    for (const each of subject?.packages ?? []) box.registry.add(each)
    let failure: string | undefined
    try {
      if (subject && ocp) await host.install(subject.spec)
      else host.configure({ plugin: subject ? [subject.spec] : [] })
      const { plugin } = parse(box.read(host.configFile) ?? "") as { plugin: string[] }
      const others = plugin.filter((spec) => spec !== subject?.spec)
      host.configure({
        plugin: [...others, writeWitness(box, "before"), subject?.spec ?? [], writeWitness(box, "after")].flat(),
      })
      const run = await host.run("Look at the notes.", { script: scriptCalls(host), args: ["--model", "mock/m"] })
      if (!run.isAgent) failure = `the host never asked the model: ${run.output.trim().slice(-300)}`
    } catch (error) {
      failure = getMessage(error)
    }
    const noted = box.read("~/witness")?.split("\n").filter(Boolean) ?? []
    const { body = { model: "", messages: [] } } = box.model.requests.find(({ isAgent }) => isAgent) ?? {}
    const first = readRequest(JSON.parse(JSON.stringify(body).replaceAll(box.root, "")))
    const facts = new Set(noted.map((line) => toClassicFact(JSON.parse(line), profile)))
    const lines = splitLines(`${first.system}\n${first.text}`)
    return { facts, tools: listTools(first, profile), lines, failure }
  })
}

/** Calls that give the tool hooks something to see. */
function scriptCalls(host: Host): Turn[] {
  const { box } = host
  box.write({ "notes.txt": "old\n" })
  return [
    host.call("read", { filePath: box.path("notes.txt") }),
    host.call("edit", { filePath: box.path("notes.txt"), oldString: "old", newString: "new" }),
    host.call("write", { filePath: box.path("more.txt"), content: "more\n" }),
    host.call("bash", { command: "echo hello" }),
    host.call("task", { description: "Greet", prompt: "Say hello.", subagent_type: "general" }),
  ]
}

/** A folder, because OpenCode 2.x takes no file from a plugin list. */
function writeWitness(box: Sandbox, name: "before" | "after"): string {
  const module = JSON.stringify(pathToFileURL(builtFile("conformance/witness.js")))
  const folder = box.path(`~/witness-${name}`)
  box.write({ [`${folder}/index.js`]: `export { ${name} as default } from ${module}\n` })
  return folder
}

function listTools(request: ModelRequest, profile: HostProfile): Map<string, Tool> {
  const names = createToolNames(profile)
  return new Map(Object.entries(request.tools).map(([name, tool]) => [names.classicName(name), tool]))
}

function toClassicFact(fact: string, { agents }: HostProfile): string {
  const alias = Object.entries(agents?.aliases ?? {}).find(([, own]) => fact === `default agent ${own}`)
  return alias ? `default agent ${alias[0]}` : fact
}

/** Dates and ids differ from one start to the next. */
export function splitLines(text: string): Set<string> {
  const steady = text.replace(/\w*\d\w*/g, "0")
  return new Set(steady.split("\n").flatMap((line) => line.trim() || []))
}
