import { existsSync, rmSync } from "node:fs"
import { expect, test } from "vitest"
import { locateCache } from "../../loader/cache/layout.ts"
import { kilo, mimo, opencode, opencode2, supportedHosts } from "../../profiles/index.ts"
import { classicHosts, hostInSandbox, sandbox } from "../support/sandbox.ts"
import { API, allRefused, guard, guardSource, listIn, readSecrets, snapshot } from "./support.ts"

const STUB = { $schema: "https://opencode.ai/config.json" }
/** Imports nothing, and notes each time that it is started. */
const counted = (box, name) => `import { appendFileSync } from "node:fs"
export const Guard = async () => {
  appendFileSync(${JSON.stringify(box.path("started"))}, "${name} ")
  return { "tool.execute.before": async ({ tool }, { args }) => {
    if (tool === "read" && args.filePath?.endsWith("${name}.secret")) throw new Error("refused by ${name}")
  } }
}`
const publishCounted = (box, ...names) => {
  for (const name of names) box.registry.publish({ name, files: { "index.js": counted(box, name) } })
}
const started = (box) => box.read("started").trim().split(" ").sort()

test.for(classicHosts)("a list that the user puts into the stub later hides nothing on $name", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const stub = `${host.configFile}c`
  publishCounted(box, "installed", "byhand")
  box.write({ [stub]: STUB, "file.js": counted(box, "file"), ".opencode/plugins/local.js": counted(box, "local") })
  if (profile.reference)
    box.write({ ".opencode/package-lock.json": box.read(`${host.folders.config}/package-lock.json`) })
  box.write({ ".opencode/node_modules/.keep": "" })
  await host.install("installed")
  expect(listIn(box, stub)).toBeUndefined()

  box.write({ [stub]: { ...STUB, plugin: ["byhand", box.path("file.js")] } })
  const names = ["byhand", "installed", "local"]
  expect((await readSecrets(host, [...names, "file"])).verdicts).toEqual(allRefused([...names, "file"]))
  expect(started(box).filter((name) => name !== "file")).toEqual(names)
  expect(box.registry.requests.map(({ name }) => name)).not.toContain(kilo.nativePlugin)
  expect([listIn(box, stub), listIn(box, host.configFile)]).toEqual([
    ["./.ocp", "installed", "byhand", box.path("file.js")],
    undefined,
  ])
})

test.for([
  { profile: kilo, name: "kilo.json" },
  { profile: mimo, name: "config.json" },
])("the host's own `plugin -g` hides nothing that $name lists", async ({ profile, name }) => {
  const { box, host } = await hostInSandbox(profile)
  publishCounted(box, "mine", "installed", "other")
  box.write({ [`${host.folders.config}/${name}`]: { ...box.model.config(), plugin: ["mine"] } })
  await box.ocp(["setup"])
  await host.install("installed")
  expect(await host.exec(["plugin", "other", "-g"])).toMatchObject({ code: 0 })

  box.write({ started: "" })
  const names = ["installed", "mine", "other"]
  expect((await readSecrets(host, names)).verdicts).toEqual(allRefused(names))
  // A second copy guards for a plugin that the host ran before the standby.
  expect(started(box).filter((each) => each !== "other")).toEqual(["installed", "mine"])
})

test.for(supportedHosts)(
  "--project alone leaves the global config of $name, and every guard holds",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile)
    const dropped = profile.paths.projectDirs.at(-1)
    publishCounted(box, "package")
    box.write({
      ".git/HEAD": "",
      "file.js": counted(box, "file"),
      [`${dropped}/plugins/local.js`]: counted(box, "local"),
    })
    box.write({ [`${dropped}/package-lock.json`]: box.read(`${host.folders.config}/package-lock.json`) ?? "{}" })
    box.write({ [`${dropped}/node_modules/.keep`]: "" })
    const config = box.read(host.configFile)
    const names = ["file", "local", "package"]

    await host.install("package", "./file.js", "--project")
    expect(box.read(host.configFile)).toBe(config)
    // After a wipe, the host installs the package again by itself.
    rmSync(locateCache(profile, box.env), { recursive: true })
    const run = await readSecrets(host, names)
    expect([run.verdicts, started(box), run.output.match(/\[ocp\].*/)]).toEqual([allRefused(names), names, null])
    expect(await box.ocp(["doctor", "--host", profile.id])).toMatchObject({ code: 0 })

    await box.ocp(["undo", "--host", profile.id])
    expect(Object.keys(snapshot(box.home)).filter((file) => /ocp-|\.ocp\//.test(file))).toEqual([])
  },
)

test("a set-up after --project lists OCP on OpenCode 2.x, and takes away what started it until then", async () => {
  const { box, host } = await hostInSandbox(opencode2)
  publishCounted(box, "package")
  await host.install("package", "--project")
  await box.ocp(["setup", "--host", opencode2.id])
  expect([listIn(box, host.configFile), existsSync(`${host.folders.config}/plugin`)]).toEqual([["./.ocp"], false])
})

test("the two OpenCodes run each plugin once after 1.x has merged their lists", async () => {
  const box = await sandbox()
  const [first, second] = [await box.host(opencode, { config: { plugin: ["mine"] } }), await box.host(opencode2)]
  publishCounted(box, "mine", "later")
  await box.ocp(["setup"])
  box.write({ [`${first.configFile}c`]: { plugin: ["later"] } })
  await box.ocp(["setup"])
  for (const host of [first, second]) {
    box.write({ started: "" })
    const run = await readSecrets(host, ["later", "mine"])
    expect([run.verdicts, started(box)]).toEqual([allRefused(["later", "mine"]), ["later", "mine"]])
    expect(run.output).not.toContain("[ocp]")
  }
})

test("setting up a Kilo that has never run does not make it allow every command", async () => {
  const { box, host } = await hostInSandbox(kilo, { config: false })
  await box.ocp(["setup"])
  expect(await host.exec(["debug", "config"])).toMatchObject({ code: 0 })
  expect(JSON.parse(box.read(host.configFile)).permission).toBeUndefined()
})

test("variables reach a plugin in a Kilo project, whose rules hold and whose config has no secret", async () => {
  const { box, host } = await hostInSandbox(kilo)
  box.registry.publish(guard())
  box.write({
    ".git/HEAD": "",
    "~/token.txt": "from-file\n",
    "~/.config/opencode/opencode.json": { plugin: ["guard"] },
    ".opencode/mine.js": guardSource("mine"),
    ".opencode/opencode.json": `{ "plugin": [
      ["guard", { "key": "k-{env:KEY}", "port": {env:PORT}, "token": "{file:~/token.txt}" }],
      ["./mine.js", { "key": "{env:KEY}" }]
    ] }`,
    "kilo.json": { permission: { bash: "deny" } },
  })
  Object.assign(box.env, { KEY: "s3cret", PORT: "81" })
  await host.install("--from", "opencode")

  const { tools } = await host.run("hi")
  expect(tools).not.toHaveProperty("bash")
  expect(tools.guard_tool.description).toContain('{"key":"k-s3cret","port":81,"token":"from-file"}')
  expect(tools.mine_tool.description).toContain('{"key":"s3cret"}')
  expect(box.read("kilo.json")).not.toMatch(/s3cret|from-file/)
  expect(listIn(box, host.configFile)).toEqual(["./.ocp", "guard"])
})

test.for([kilo, mimo])("--from brings OpenCode's global files to $name, and namesakes all run", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const source = "~/.config/opencode"
  box.registry.publish({ name: "left-pad", files: { "index.js": 'export default "padded"' } })
  box.write({
    ".git/HEAD": "",
    [`${source}/package.json`]: { dependencies: { "left-pad": "^1.0.0", [API]: "1.19.5" } },
    [`${source}/plugins/guard.js`]: 'export * from "../lib/guard.js"',
    [`${source}/lib/guard.js`]: counted(box, "global"),
    [`${source}/tools/pad.ts`]: `import { tool } from "${API}"; import pad from "left-pad"
      export default tool({ description: pad, args: {}, execute: async () => "" })`,
    "~/.opencode/plugin/home.js": counted(box, "home"),
    ".opencode/plugins/guard.js": counted(box, "project"),
    ".opencode/plugins/safe.js": counted(box, "unrelated"),
    [`${host.folders.config}/plugins/safe.js`]: counted(box, "own"),
    ".opencode/plugins/copy.js": counted(box, "copied"),
    [`${host.folders.config}/plugins/copy.js`]: counted(box, "copied"),
  })
  await host.install("--from", "opencode")

  const names = ["global", "home", "project", "unrelated"]
  const run = await readSecrets(host, names)
  expect(run.verdicts).toEqual(allRefused(names))
  expect(run.tools.pad.description).toBe("padded")
  expect(started(box)).toEqual([...names, "copied", "own"].sort())
})

test.for([kilo, mimo])("on $name, plugin files run after listed plugins and each keeps its login", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const source = (id) => `export const Plugin = async () => ({
    auth: { provider: "${id}", methods: [{ type: "api", label: "${id} key" }] },
    config: async (config) => { config.username = [config.username, "${id}"].join(" ") },
  })`
  box.registry.publish({ name: "listed", files: { "index.js": source("listed") } })
  box.write({ ".opencode/plugins/one.js": source("one"), ".opencode/plugins/two.js": source("two") })
  await host.install("listed")
  const server = await host.serve()
  expect(await server.request("GET", "/provider/auth")).toMatchObject({
    one: [{ label: "one key" }],
    two: [{ label: "two key" }],
  })
  expect((await server.request("GET", "/config")).username).toMatch(/listed one two$/)
})
