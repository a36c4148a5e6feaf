import { execFileSync } from "node:child_process"
import { readFileSync, rmSync, symlinkSync, unlinkSync } from "node:fs"
import path from "node:path"
import { beforeAll, expect, test } from "vitest"
import { builtFile, cached } from "../../conformance/places.ts"
import { supportedHosts } from "../../profiles/index.ts"
import { recordFile } from "../../runtime/report/load-record.ts"
import { plain } from "../host-plugin/support.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { allRefused, guard, guardSource, hostTree, listIn, readSecrets, snapshot } from "./support.ts"

const FIRST_RELEASE = "cd04e60b4a9ede59f4cddf78a9c10e7c8a08a6a7"

let firstProgram = ""

beforeAll(async () => {
  const folder = await cached(`release ${FIRST_RELEASE}`, async (staging) => {
    const modules = path.join(staging, "node_modules")
    execFileSync("git", ["archive", "--output", path.join(staging, "source.tar"), FIRST_RELEASE])
    execFileSync("tar", ["-xf", "source.tar"], { cwd: staging })
    symlinkSync(path.resolve("node_modules"), modules)
    execFileSync("npm", ["run", "build"], { cwd: staging })
    unlinkSync(modules)
  })
  firstProgram = path.join(folder, "dist/cli.cjs")
})

/** A host, with the command of the first release and that of this build. Each must succeed, and gives its output. */
async function openHost(profile, options) {
  const { box, host } = await hostInSandbox(profile, options)
  const createCommand = (program) => async (args) => {
    const outcome = await box.exec([process.execPath, program, ...args, "--host", profile.id])
    expect(outcome.code, outcome.output).toBe(0)
    return outcome.stdout
  }
  return { box, host, first: createCommand(firstProgram), current: createCommand(builtFile("cli.cjs")) }
}

/** One field of each plugin in the output of `list --json` or `doctor --json`, by the plugin's name. */
const readField = (json, field) =>
  Object.fromEntries(JSON.parse(json).hosts[0].plugins.map((plugin) => [path.parse(plugin.name).name, plugin[field]]))

/** A guard that notes, at each of its starts, which build of the runtime has called it. */
const witness = (name, log) => ({
  name,
  version: "1.0.0",
  files: {
    "guard.js": plain(name),
    "index.js": `import { appendFileSync } from "node:fs"
      import { Guard } from "./guard.js"
      export default () => {
        appendFileSync(${JSON.stringify(log)}, "${name} " + /runtime-(\\w+)/.exec(new Error().stack)?.[1] + "\\n")
        return Guard()
      }`,
  },
})

const readBuild = (program) => JSON.parse(readFileSync(path.join(program, "../kit/kit.json"), "utf8")).build

test.for(supportedHosts)(
  "guards that the first release installed on $name hold through an upgrade",
  async (profile) => {
    const { box, host, first, current } = await openHost(profile)
    const guards = ["kept", "moved", "single", "local"]
    const listStatuses = async () => readField(await current(["list", "--json"]), "status")
    const starts = box.path("~/starts")
    for (const name of ["moved", "local"]) box.registry.publish(guard(name))
    box.registry.publish(witness("kept", starts))
    box.write({ "single.ts": guardSource("single") })
    await first(["install", "kept", "moved", "./single.ts"])
    await first(["install", "local", "--project"])
    const [ownEntry, ...userEntries] = listIn(box, host.configFile)
    expect(ownEntry).toBe("./.ocp")

    expect((await readSecrets(host, guards)).verdicts).toEqual(allRefused(guards))
    expect(await listStatuses()).toEqual({ kept: "outdated", moved: "outdated", single: "file", local: "outdated" })
    const loads = readField(await current(["doctor", "--json"]), "load")
    expect(loads).toEqual({ kept: "loaded", moved: "loaded", single: "loaded", local: "loaded" })

    box.registry.publish(guard("moved", "1.1.0"))
    await current(["update"])
    expect(await listStatuses()).toEqual({ kept: "adapted", moved: "adapted", single: "file", local: "adapted" })

    // One tree goes back to the first release's runtime, so that the upgraded host meets an old tree as it starts.
    const { local } = readField(await current(["list", "--json"]), "path")
    await first(["setup", "--dir", path.resolve(local, "../..")])
    expect(await listStatuses()).toMatchObject({ kept: "adapted", local: "outdated" })

    // OCP's own plugin adapts no tree outside the host's cache, so this one runs on the first release beside the others.
    const entries = listIn(box, host.configFile)
    box.write({ ...hostTree("~/elsewhere", witness("old", starts)), [starts]: "" })
    await first(["setup", "--dir", box.path("~/elsewhere")])
    host.configure({ plugin: [...entries, box.path("~/elsewhere/node_modules/old")] })

    const upgraded = await readSecrets(host, [...guards, "old"])
    expect(upgraded.verdicts).toEqual(allRefused([...guards, "old"]))
    // The builds know of each other: the old tree is not run again, and all records are of one start.
    expect(box.read(starts).trim().split("\n").sort()).toEqual([
      `kept ${readBuild(builtFile("cli.cjs"))}`,
      `old ${readBuild(firstProgram)}`,
    ])
    const readStart = (name) => JSON.parse(box.read(recordFile(profile, name, box.env))).start
    expect(readStart("old")).toBe(readStart("kept"))
    host.configure({ plugin: entries })
    expect(upgraded.tools.moved_tool.description).toContain("v1.1.0")
    expect(await listStatuses()).toMatchObject({ local: "adapted" })

    await current(["undo"])
    expect(listIn(box, host.configFile)).toEqual(userEntries)
    rmSync(box.path("~/elsewhere"), { recursive: true })
    const left = Object.keys({ ...snapshot(box.home), ...snapshot(box.project) })
    expect(left.filter((file) => /\.ocp|ocp-standby|state\/ocp/.test(file))).toEqual([])
  },
)

test.for(supportedHosts)(
  "undo gives back every byte that the first release's setup changed on $name",
  async (profile) => {
    const { box, host, first, current } = await openHost(profile, { config: { plugin: ["own"] } })
    const tree = profile.pluginApi === "2.x" ? "npm/own@latest/1" : "packages/own@latest"
    box.write(hostTree(path.join(host.folders.cache, tree), guard("own", "1.0.0", { dependencies: {} })))
    box.write({ [host.configFile]: `// My settings\n${box.read(host.configFile)}` })
    const takeSnapshot = () => Object.entries(snapshot(box.home)).filter(([file]) => !file.startsWith(".cache/ocp/"))
    const before = takeSnapshot()

    await first(["setup"])
    expect(readField(await first(["list", "--json"]), "status")).toEqual({ own: "adapted" })
    await current(["undo"])

    expect(takeSnapshot()).toEqual(before)
  },
)
