import { chmodSync, readdirSync } from "node:fs"
import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"
import { fixture, setOptions } from "./support.ts"

const LOCATOR = `const fs = require("fs")
  exports.loadedIn = process.cwd()
  exports.readName = () => fs.promises.readFile("name", "utf8")`

const WORKER = `require("worker_threads").parentPort.postMessage(require("fs").readFileSync("name", "utf8"))`

const LIB = {
  "lib/state.js": "export const state = {}",
  "lib/lazy.js": `export { state } from "./state.js"; export const loadedIn = process.cwd()`,
}

/** It has no `import()`, and its top level fails anywhere but in a project. It replaces `process.cwd` as graceful-fs does. */
const EAGER = `import fs from "node:fs"
  import { loadedIn } from "locator"
  const remembered = process.cwd()
  process.cwd = () => remembered
  fs.writeFileSync("eager-was-here", fs.readFileSync("name"))
  const timed = new Promise((done) => setTimeout(() => done(fs.readFileSync("name", "utf8")), 50))
  const execute = async () => [await timed, loadedIn, process.cwd()].map((each) => each.split("/").at(-1)).join()
  export default async () => ({ tool: { eager: { description: "x", args: {}, execute } } })`

/** Two files that share a helper, which each project must have once. */
const TALLY = {
  "lib/tally.js": "export const started = []",
  "tally-a.js": `import { started } from "./lib/tally.js"
    export default async () => (started.push(process.cwd()), {})`,
  "tally-b.js": `import { started } from "./lib/tally.js"
    export default async () => ({ tool: { tally: { description: "x", args: {}, execute: async () => started.join() } } })`,
}

/** A 2.x plugin. It notes each folder that it finds itself in, and calls the other plugins' listeners. */
const BYSTANDER = `import { execSync } from "node:child_process"
  import { EventEmitter } from "node:events"
  import fs from "node:fs"
  import path from "node:path"
  const note = () => fs.appendFileSync(process.env.HOME + "/bystander", [process.cwd(), path.resolve(), execSync("pwd -P")].join("\\n"))
  if (!globalThis.clock) {
    const { emitter, target, streams } = (globalThis.clock = { emitter: new EventEmitter(), target: new EventTarget(), streams: [] })
    setInterval(() => {
      note()
      for (const each of [process, emitter]) each.emit("tick")
      target.dispatchEvent(new Event("tick"))
      for (const stream of streams.splice(0)) new Response(new Blob(["x"]).stream().pipeThrough(stream)).text()
    }, 100).unref()
  }
  export default { id: "bystander", setup: async (context) => void (await context.tool.hook("execute.after", note)) }`

test("with two projects at work on one service, each plugin stays in its own and the host in neither", async () => {
  const { box, host } = await hostInSandbox(opencode2, { service: true })
  const dependencies = { locator: "*" }
  box.registry.publish({ name: "locator", type: "commonjs", files: { "index.js": LOCATOR } })
  box.registry.publish({ name: "whereabouts", dependencies, files: { "index.js": fixture("whereabouts"), ...LIB } })
  box.registry.publish({ name: "eager", dependencies, files: { "index.js": EAGER } })
  await host.install("whereabouts", "eager")
  setOptions(host, "whereabouts", { tool: "from_package" })
  const { config } = host.folders
  box.write({
    [`${config}/plugins/bystander.js`]: BYSTANDER,
    [`${config}/plugins/whereabouts.js`]: fixture("whereabouts"),
    [`${config}/node_modules/locator/index.js`]: LOCATOR,
    ...Object.fromEntries(
      Object.entries({ ...LIB, ...TALLY }).map(([file, text]) => [`${config}/plugins/${file}`, text]),
    ),
  })
  const projects = ["one", "two"]
  for (const name of projects) {
    const files = {
      name,
      "sub/name": name,
      [`${name}.mark`]: "",
      "where.sh": "#!/bin/sh\ncat name",
      "worker.cjs": WORKER,
    }
    for (const [file, text] of Object.entries(files)) box.write({ [`~/${name}/${file}`]: text })
    chmodSync(box.path(`~/${name}/where.sh`), 0o755)
  }

  // Neither turn calls a tool before both projects have loaded their plugins.
  let waiting = 0
  const together = async () => {
    waiting++
    await until(() => waiting >= 2)
    return { tool: "from_package" }
  }
  box.env.DELETED = "still there"
  const echo = { tool: "shell", args: { command: "echo $SET_AT_START $EXTENDED $DELETED" } }
  const script = [together, { tool: "from_file" }, { tool: "eager" }, { tool: "tally" }, echo]
  const run = (name) => host.run(`project ${name}`, { cwd: box.path(`~/${name}`), env: { EXTENDED: name }, script })
  await Promise.all(projects.map(run))

  for (const name of projects) {
    const { results } = box.model.requests.findLast(({ text, isAgent }) => isAgent && text.includes(`project ${name}`))
    const [fromPackage, fromFile, eager, tally, echoed] = results.map(({ output }) => output)
    for (const [kind, output] of Object.entries({ fromPackage, fromFile })) {
      expect(output, kind).toContain(`"chdir"`)
      const astray = Object.entries(JSON.parse(output)).filter(([, found]) => found !== name)
      expect.soft(astray, `${kind} in ${name}`).toEqual([])
    }
    expect(echoed.trim()).toBe(`${name} ${name}++`)
    expect(tally).toBe(box.path(`~/${name}`))
    expect(eager).toBe([name, name, name].join())
    expect(box.read(`~/${name}/eager-was-here`)).toBe(name)
  }
  expect(new Set(box.read("~/bystander").trim().split("\n"))).toEqual(new Set([box.env.HOME]))
  expect(readdirSync(box.env.HOME)).not.toContain("eager-was-here")
})
