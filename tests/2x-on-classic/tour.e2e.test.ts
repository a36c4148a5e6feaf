import { expect, test } from "vitest"
import { opencode, supportedHosts } from "../../profiles/index.ts"
import { mcpServer, textItem } from "../support/mcp.ts"
import { classicHosts, hostInSandbox } from "../support/sandbox.ts"
import { fixture, publishPlugin } from "./support.ts"

test.for(supportedHosts)("a 2.x plugin has the same effects on $name", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const pong = { content: [textItem("pong hunter2")] }
  box.write({ "secret.txt": "SECRET", "new.txt": "NEW", "mcp.mjs": mcpServer({ ping: pong, drop: pong }) })
  box.env.TOUR_HIDDEN = "hidden"
  publishPlugin(box, "tour", fixture("tour.js"))
  const options = { greeting: "hello", modelURL: box.model.url, mcpCommand: [process.execPath, box.path("mcp.mjs")] }
  host.configure({ plugin: [["tour", options]] })
  await host.install("tour")
  box.model.script("look around", ["all quiet"])
  box.model.script("shouted AGAIN", ["still quiet"])

  const calls = {
    greeted: { tool: "tour_greet", args: { who: "world" } },
    invalid: { tool: "tour_greet", args: { who: "world", times: "twice" } },
    thrown: { tool: "tour_greet", args: { who: "nobody" } },
    rewritten: { tool: "tour_greet", args: { who: "history" } },
    refused: host.call("read", { filePath: box.path("secret.txt") }),
    redirected: host.call("read", { filePath: box.path("old.txt") }),
    shell: host.call("bash", { command: 'echo "<$TOUR_ADDED|$TOUR_HIDDEN>" hunter$((1+1))' }),
    forbidden: host.call("bash", { command: "touch forbidden" }),
    delegated: { tool: "delegate" },
    mcp: { tool: "pinger_ping" },
    withheld: { tool: "pinger_drop" },
    inspected: { tool: "inspect" },
  }
  box.model.script("take the tour", Object.values(calls))
  const run = await host.run("take the tour PLACEHOLDER")
  const got = Object.fromEntries(Object.keys(calls).map((name, index) => [name, run.results[index]?.output]))

  expect.soft(run.stderr).not.toContain("[ocp]")
  expect.soft(run.tools.tour_greet.parameters).toMatchObject({
    properties: { times: { type: "integer", description: "How often" } },
    required: ["who"],
  })
  expect.soft(got.greeted).toBe("hello, world")
  expect.soft(got.invalid).toMatch(/Invalid arguments[\s\S]*times/)
  expect.soft(got.thrown).toContain("there is nobody")
  expect.soft(run.tools.write.description).toMatch(/TOUR-WRITE$/)

  expect.soft(got.refused).toContain("the tour refuses")
  expect.soft(got.redirected).toContain("1: NEW")
  expect.soft(got.shell).toContain("<added|> [redacted]")
  expect.soft(got.mcp).toContain("pong [redacted]")
  expect.soft(got.withheld).toMatch(/available/)
  expect.soft([box.read("forbidden"), box.read("injected")]).toEqual([undefined, undefined])

  const [first] = run.requests.filter(({ isAgent }) => isAgent)
  expect.soft(first.text).toContain("filled in")
  expect.soft(first.system).toContain("TOUR-SYSTEM for build on m")
  expect.soft(first.system + first.text).not.toContain("TOUR-LATER")
  expect.soft(run.system + run.text).toContain("TOUR-LATER")
  expect.soft((run.system + run.text).match(/TOUR-SYSTEM/g)).toHaveLength(1)
  expect.soft(run.requests.filter(({ isAgent, system }) => !isAgent && system.includes("TOUR-SYSTEM"))).toEqual([])
  expect.soft(first.body.temperature).toBe(0.25)
  expect.soft(first.headers["x-tour"]).toBe("primary")
  expect.soft(Object.keys(first.tools).filter((name) => /^(glob|webfetch|grep)$/.test(name))).toEqual(["grep"])
  expect.soft(run.text).toContain("TOUR-NOTE")
  expect.soft(got.rewritten).toBe("rewritten in the request")

  expect.soft(JSON.stringify(first.body)).toContain("How: to juggle")
  const ranger = run.requests.find(({ system }) => system.includes("You are the RANGER."))
  expect.soft(ranger.body.model).toBe("small-on-the-wire")
  expect.soft(ranger.headers.authorization).toBe("Bearer tour-key")
  expect.soft(ranger.tools).not.toHaveProperty(host.call("bash", {}).tool)
  expect.soft(JSON.parse(got.delegated)).toEqual({
    said: ["look around", "ranger: all quiet", "shouted AGAIN !`TOUCH INJECTED`", "ranger: still quiet"],
    children: ["renamed"],
    missing: "Session.NotFoundError",
  })

  expect.soft(JSON.parse(got.inspected)).toEqual({
    agent: "build",
    before: expect.arrayContaining(["build read msg_", "build shell msg_", "build tour_greet msg_"]),
    failed: expect.arrayContaining(["there is nobody"]),
    events: expect.arrayContaining(
      [
        "created",
        "renamed",
        "inbox.delivered",
        "execution.started",
        "execution.succeeded",
        "step.started",
        "step.ended",
      ]
        .concat(["text.delta", "text.ended", "tool.called", "tool.success", "tool.failed"])
        .map((type) => `session.${type}`),
    ),
    calls: expect.arrayContaining(["read", "shell"]),
    stored: [{ key: "note/1", value: { kept: true } }],
    directory: box.project,
    model: "m",
    ranger: "subagent",
    skill: expect.stringMatching(/THREE BALLS .*env:TOUR_HIDDEN/),
    waiting: [],
    listed: expect.arrayContaining(["tour", "small", "pinger", "juggle", "shout"]),
    tools: expect.arrayContaining(["shell", "subagent", "tour_greet"]),
  })
})

const LATE_LISTENER = `export default { id: "late", setup: (ctx) => ctx.tool.transform((tools) => tools.add({
  name: "listen", description: "", input: { type: "object" },
  async execute() {
    const events = ctx.event.subscribe({ types: ["session.created"] })[Symbol.asyncIterator]()
    const next = events.next()
    const making = setInterval(() => ctx.session.create({ title: "heard" }), 200)
    return { content: (await next.finally(() => clearInterval(making))).value.data.title }
  },
})).then(() => {}) }`
const NAMED = `export default { id: "named", async setup({ tool, options: { name = "unnamed" } }) {
  await tool.transform((tools) => tools.add({ name, description: "", input: {}, execute: async () => ({}) }))
} }`
const DECIDES = `export default { id: "decides", setup: (ctx) => ctx.session.hook("experimental.ws.send", () => {}) }`
const REDACTS = `export default async () => ({
  async "experimental.chat.messages.transform"(_input, { messages }) {
    for (const part of messages.flatMap(({ parts }) => parts)) if (part.text) part.text = part.text.replace("hunter2", "[gone]")
  },
})`
const SERVES = `import { Effect } from "effect"
export default { id: "serves", effect: (ctx) => ctx.rpc.register(
  { id: "sums", methods: { twice: { input: { type: "number" }, output: { type: "number" } } }, events: {} },
  { twice: (n) => Effect.succeed(2 * n) },
) }`
const ASKS = `export default { id: "asks", setup: (ctx) => ctx.tool.transform((tools) => tools.add({
  name: "aside", description: "", input: { type: "object" },
  async execute(_input, { sessionID }) {
    const { text } = await ctx.session.generate({ sessionID, prompt: "an aside" })
    return { content: text + await ctx.rpc({ id: "sums", methods: { twice: {} }, events: {} }).twice(4) }
  },
})).then(() => {}) }`
const WAITS = `export default { id: "waits", setup: async (ctx) => { await ctx.session.list() } }`

test.for(classicHosts)(
  "logins, providers and Effect plugins work on $name, and what cannot is named",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile)
    const plugins = {
      login: fixture("login.js"),
      own: fixture("own-model.js"),
      effectful: fixture("effectful.js"),
      late: LATE_LISTENER,
      decides: DECIDES,
      waits: WAITS,
      serves: SERVES,
      asks: ASKS,
    }
    for (const [name, source] of Object.entries(plugins)) publishPlugin(box, name, source)
    await box.registry.stock("effect@4.1.0")
    host.configure({ plugin: [["login", { modelURL: box.model.url }]] })
    box.registry.publish({ name: "redacts", files: { "index.js": REDACTS } })
    await host.install(...Object.keys(plugins), "redacts")

    const server = await host.serve()
    expect((await server.request("GET", "/provider/auth")).acme).toMatchObject([
      { type: "oauth", label: "Acme account" },
    ])
    await server.request("POST", "/provider/acme/oauth/authorize", { method: 0, inputs: { team: "red" } })
    await server.request("POST", "/provider/acme/oauth/callback", { method: 0, code: "42" })
    box.model.script("go on", [
      ...[21, -1, 13, "x"].map((n) => ({ tool: "double", args: { n } })),
      { tool: "listen" },
      { tool: "aside" },
    ])
    const { id } = await server.request("POST", "/session", {})
    const model = { providerID: "acme", modelID: "big" }
    await server.request("POST", `/session/${id}/message`, { model, parts: [{ type: "text", text: "go on hunter2" }] })

    const last = box.model.requests.findLast(({ isAgent }) => isAgent)
    expect(last.headers.authorization).toBe("Bearer refresh-42-red")
    expect(JSON.parse(box.read(`${host.folders.data}/auth.json`)).acme.access).toBe("refresh-42-red")
    expect(JSON.stringify(last.tools.double.parameters.properties.n)).toContain("A number")
    expect(last.results.map(({ output }) => output)).toEqual([
      "42 after a step",
      expect.stringContaining("too small"),
      expect.stringContaining("unlucky"),
      expect.stringContaining("Invalid arguments"),
      "heard",
      "done8",
    ])
    expect(box.model.requests.find(({ text }) => text.includes("an aside")).text).toContain("go on [gone]")
    const own = { parts: [{ type: "text", text: "speak" }] }
    expect(JSON.stringify(await server.request("POST", `/session/${id}/message`, own))).toContain("spoken by one!")
    expect(server.command.output).toMatch(/decides on .*did not load.*ws\.send hook has no counterpart/)
    expect(server.command.output).toMatch(/waits on .*did not load.*setup cannot wait/)
  },
)

test("a bare host drops a 2.x plugin, and after setup it loads from the 2.x spelling too", async () => {
  const { box, host } = await hostInSandbox(opencode, { config: { plugin: ["named"] } })
  box.registry.publish({ name: "named", files: { "index.js": NAMED } })

  const bare = await host.run("hello")
  expect(bare.tools).toHaveProperty("read")
  expect(bare.tools).not.toHaveProperty("unnamed")
  expect(host.log()).toContain("must default export an object with server()")

  host.configure({ plugin: [], plugins: [{ package: "named", options: { name: "from_options" } }] })
  expect((await box.ocp(["setup", "--host", opencode.id])).code).toBe(0)
  expect((await host.run("hello")).tools).toHaveProperty("from_options")
})
