import { networkInterfaces } from "node:os"
import { describe, expect, test } from "vitest"
import { mimo, opencode2 } from "../../profiles/index.ts"
import { hostInSandbox, Sandbox, sandbox, until } from "../support/sandbox.ts"

const node = (source) => ["node", "--input-type=module", "-e", source]

describe("a sandbox", () => {
  test("has only loopback, inherits no variable, and answers for any HTTPS name", async () => {
    process.env.OCP_TEST_SECRET = "secret"
    const box = await sandbox()
    box.network.route("https://api.example.test/v1", () => ({ mocked: true }))

    const { stdout } = await box.exec(
      node(`console.log(JSON.stringify({
        interfaces: Object.keys((await import("node:os")).networkInterfaces()),
        secret: process.env.OCP_TEST_SECRET,
        routed: await (await fetch("https://api.example.test/v1/x")).json(),
        other: (await fetch("https://other.example.test/y")).status,
      }))`),
    )

    expect(JSON.parse(stdout)).toEqual({ interfaces: ["lo"], routed: { mocked: true }, other: 404 })
    expect(box.network.unanswered).toEqual(["GET https://other.example.test/y"])
  })

  test("ends a daemon when it closes, and a command that overstays", async () => {
    const box = await Sandbox.open()
    let connected = false
    const url = await box.network.listen((request) => {
      connected = true
      request.socket.on("close", () => (connected = false))
    })
    await box.exec(["sh", "-c", `setsid node -e 'fetch("${url}")' &`])
    await until(() => connected)
    await expect(box.exec(["sleep", "60"], { timeout: 50 })).rejects.toThrow("did not end")
    await expect(box.exec(["no-such-program"])).rejects.toThrow("ENOENT")

    await box.close()

    await until(() => !connected)
    expect(box.read("~/.npmrc")).toBeUndefined()
  })

  test("still runs commands beside its registry where there is no namespace", async () => {
    const box = await sandbox({ sealed: false })
    box.registry.publish({ name: "p" })
    const { stdout } = await box.exec(
      node(
        `console.log((await fetch("${box.registry.url}p")).status, Object.keys((await import("node:os")).networkInterfaces()).join())`,
      ),
    )
    expect(stdout.trim()).toBe(`200 ${Object.keys(networkInterfaces())}`)
  })
})

test("the registry serves versions and tags to npm, and each fault fails an install", async () => {
  const box = await sandbox()
  for (const version of ["1.0.0", "1.1.0"]) box.registry.publish({ name: "@s/p", version, files: { "index.js": "" } })
  box.registry.publish({ name: "@s/p", version: "2.0.0-rc.1" }, ["next"])
  const install = (cwd, spec = "@s/p") => {
    box.write({ [`${cwd}/package.json`]: {} })
    return box.exec(["npm", "install", spec, "--fetch-retries=0", "--cache=.cache"], { cwd })
  }

  await Promise.all([install("latest"), install("next", "@s/p@next")])
  expect(box.read("latest/node_modules/@s/p/package.json")).toContain("1.1.0")
  expect(box.read("next/node_modules/@s/p/package.json")).toContain("2.0.0-rc.1")
  expect(box.registry.requests).toContainEqual(expect.objectContaining({ path: "/@s/p/-/p-1.1.0.tgz", status: 200 }))

  for (const [code, fault] of Object.entries({
    EINTEGRITY: { corrupt: true },
    ECONNRESET: { cut: true },
    E401: { token: "t" },
  })) {
    const end = box.registry.fault(fault)
    expect((await install(code)).output).toContain(code)
    end()
  }
})

test("a subagent plays its own script, through the API of a served host", async () => {
  const { box, host } = await hostInSandbox(mimo)
  box.model.script("count the files", ["There are three."])
  const server = await host.serve()

  const task = host.call("task", { description: "count", prompt: "count the files", subagent_type: "general" })
  const session = await server.prompt("delegate", { script: [task, ({ results }) => `Told: ${results[0].output}`] })

  expect(JSON.stringify(await server.request("GET", `/session/${session}/message`))).toMatch(/Told: .*There are three/)
})

test("a prompt typed into the TUI reaches the model, and the answer the screen; the service then stops", async () => {
  const { box, host } = await hostInSandbox(opencode2, { service: true })
  box.model.script("knock knock", ["Whoisthere"])
  const tui = await host.tui()

  // Until the TUI shows its model, it drops Enter.
  await tui.waitFor("m mock")
  tui.write("knock knock")
  await tui.waitFor("knock knock")
  tui.write("\r")

  expect(await tui.waitFor("Whoisthere")).toBe("Whoisthere")
  await tui.kill()
  expect(await host.exec(["service", "stop"])).toMatchObject({ code: 0 })
})
