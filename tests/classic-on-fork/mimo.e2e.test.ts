import { describe, expect, test } from "vitest"
import { mimo } from "../../profiles/index.ts"
import { publishPlugin } from "../2x-on-classic/support.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"
import { logged, publish, times } from "./support.ts"

const TYPESCRIPT = {
  name: "typed",
  main: "index.ts",
  files: {
    "index.ts": `export * from "./src"`,
    "src/index.ts": `import { text } from "./text.js"
      export const Typed = async () => ({
        "experimental.chat.system.transform": async (_: unknown, { system }: { system: string[] }) => void system.push(text),
      })`,
    "src/text.ts": `// Was: export * from "./removed.js"\nexport const text: string = "FROM TYPESCRIPT"`,
  },
}

describe.each([
  { title: "with OCP", adapted: true },
  { title: "without OCP", adapted: false },
])("$title", ({ adapted }) => {
  test(`guards ${adapted ? "hold" : "fail"} inside exec, and TypeScript source ${adapted ? "loads" : "fails"}`, async () => {
    const { box, host } = await hostInSandbox(mimo, { models: ["gpt-5"] })
    box.registry.publish(TYPESCRIPT)
    box.write({ ".env": "SECRET=1", "plain.txt": "PLAIN" })
    const plugins = [publish(box, "editor"), publish(box, "watcher"), "typed"]
    if (adapted) await host.install(...plugins)
    else host.configure({ plugin: plugins })

    const scripts = [
      `return (await tools.exec_command({ cmd: "cat .env" })).output`,
      `return (await tools.exec_command({ Cmd: "cat .env" })).output`,
      `return (await __callTool("bash", { command: "cat .env", description: "reads" })).output`,
      `return files.readText(${JSON.stringify(box.path(".env"))})`,
      `const text: string = await files.readText(${JSON.stringify(box.path("plain.txt"))})
       return text + (await tools.exec_command({ cmd: "echo ORIGINAL hunter2" })).output`,
      `return await tools.exec_command({ cmd: "echo hunter$((1 + 1))" })`,
    ]
    const script = scripts.map((code) => ({ tool: "exec", args: { code } }))
    const run = await host.run("run scripts", { script, args: ["--model", "mock/gpt-5"] })

    const outputs = run.results.map(({ output }) => output)
    expect(outputs.slice(0, 4).map((output) => output.includes("SECRET=1"))).toEqual(Array(4).fill(!adapted))
    expect(outputs[4]).toContain(adapted ? "PLAINREWRITTEN [redacted]" : "PLAINORIGINAL hunter2")
    expect(outputs[5].includes("hunter2")).toBe(!adapted)
    expect(run.system.includes("FROM TYPESCRIPT")).toBe(adapted)
    expect(run.results.map(({ args }) => args)).toEqual(script.map(({ args }) => args))
    if (adapted) for (const at of [0, 1, 2, 3]) expect(outputs[at]).toContain("no secrets")
  })
})

test("a 2.x plugin's shell guard sees the commands of a script", async () => {
  const { box, host } = await hostInSandbox(mimo, { models: ["gpt-5"] })
  const source = `import { Plugin } from "@opencode/plugin"
    export default Plugin.define({ id: "guard", setup: (ctx) => ctx.shell.hook("create.before", ({ command, env }) => {
      if (command.includes(".env")) throw new Error("no secrets")
      env.MARK = "MARKED"
    }) })`
  publishPlugin(box, "guard", source)
  box.write({ ".env": "SECRET=1" })
  await host.install("guard")

  const script = ["cat .env", "echo $MARK"].map((cmd) => ({
    tool: "exec",
    args: { code: `return (await tools.exec_command({ cmd: "${cmd}" })).output` },
  }))
  const { results } = await host.run("run scripts", { script, args: ["--model", "mock/gpt-5"] })

  expect(results[0].output).not.toContain("SECRET=1")
  expect(results[0].output).toContain("no secrets")
  expect(results[1].output).toContain("MARKED")
})

test("under serve: a question from ctx.ask(), prompts to a busy session, one session.compacted, and dispose with the project", async () => {
  const { box, host } = await hostInSandbox(mimo, { config: { permission: { bash: "ask" } } })
  await host.install(publish(box, "watcher"), publish(box, "tools"))
  const server = await host.serve()
  const { id } = await server.request("POST", "/session", {})

  const asking = server.prompt("run it", { session: id, script: [{ tool: "run", args: { command: "ls" } }] })
  const question = await until(async () => (await server.request("GET", "/permission"))[0])
  await server.request("POST", `/permission/${question.id}/reply`, { reply: "once" })
  await asking
  expect(logged(box, "watcher", "after")[0].output).toBe("ran ls as build")

  const echo = ({ text }) => (text.includes("one more thing") ? "THE REPLY" : "not heard")
  await server.prompt("go on", { session: id, script: [{ tool: "interject" }, echo] })
  const reply = await until(() => logged(box, "tools", "reply")[0])
  expect(reply.parts).toContainEqual(expect.objectContaining({ text: "THE REPLY" }))

  await server.prompt("take notes", { session: id, script: [{ tool: "notes", args: { name: "note", count: 25 } }] })
  const { text } = box.model.requests.findLast(({ isAgent }) => isAgent)
  for (let at = 1; at <= 25; at++) expect(times(text, `<note ${at}>`), `note ${at}`).toBe(1)

  await server.request("POST", `/session/${id}/summarize`, {
    providerID: "mock",
    modelID: box.model.config().model.split("/")[1],
  })
  await until(() => logged(box, "watcher", "session.compacted").length)
  await server.request("POST", "/instance/dispose")
  await until(() => logged(box, "watcher", "disposed").length)
  expect(logged(box, "watcher", "session.compacted")).toHaveLength(1)
  expect(logged(box, "watcher", "session.created")).toHaveLength(1)
})
