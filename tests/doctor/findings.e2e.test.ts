import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { kilo, mimo, opencode2, supportedHosts } from "../../profiles/index.ts"
import { recordFolder } from "../../runtime/report/load-record.ts"
import { clinic, PLUGIN } from "./support.ts"

const KILO = "~/.config/kilo/kilo.json"
const MIMO = "~/.config/mimocode/mimocode.json"
const failure = { status: "failed", problems: [{ code: "load-failed", message: "did not load: boom" }] }

describe("what became of a plugin", () => {
  test("files alone are never healthy, and neither is a start from before an install", async () => {
    const { box, shell, doctor, publish, recordStart } = await clinic()
    publish("a", "b")
    await shell("ocp install a --host kilo")
    expect(await doctor()).toMatchObject({ code: 0, verdict: "unverified", loads: { a: "not started" } })
    expect((await box.ocp(["doctor"])).stdout).not.toMatch(/healthy/i)

    recordStart(kilo, { a: { version: "1.0.0" } })
    expect(await doctor()).toMatchObject({ code: 0, verdict: "healthy", findings: [] })

    await shell("ocp install b --host kilo")
    expect(await doctor()).toMatchObject({ verdict: "unverified", loads: { a: "loaded", b: "not started" } })

    recordStart(kilo, { b: {} })
    expect(await doctor()).toMatchObject({ code: 1, faults: ["not-loaded a"], loads: { a: "not loaded" } })
  })

  test("a project's plugin is not broken because the last start was elsewhere", async () => {
    const { box, shell, doctor, publish, recordStart } = await clinic()
    publish("a", "b")
    box.write({ ".opencode/plugins/guard.js": PLUGIN })
    await shell("ocp install a b --project --host mimo")
    recordStart(mimo, { a: {} })
    expect((await doctor()).loads.a).toBe("loaded")
    recordStart(mimo, {})
    const loads = { a: "loaded earlier", b: "not started", "guard.js": "not started" }
    expect(await doctor()).toMatchObject({ code: 0, verdict: "unverified", faults: [], loads })
  })

  test("a failure and a hook that is never called are named, and their fixes end them", async () => {
    const { box, shell, doctor, cure, publish, recordStart } = await clinic({ name: "it's $(odd)" })
    publish("asks", "disposes")
    box.write({ ".opencode/plugins/bad.js": PLUGIN })
    await shell("ocp install asks disposes --host mimo")
    const bad = box.path(".opencode/plugins/bad.js")
    recordStart(mimo, { asks: { hooks: ["permission.ask"] }, disposes: { hooks: ["dispose"] }, [bad]: failure })

    const sick = await doctor()
    expect(sick).toMatchObject({ code: 1, faults: ["hook-unsupported:permission.ask asks", "load-failed bad.js"] })
    expect((await box.ocp(["doctor"])).stdout).toMatch(/bad\.js on MiMo Code: It did not load: boom\.\n.*: mv /)
    await cure(sick)
    expect(await doctor()).toMatchObject({ code: 0, verdict: "healthy" })
    expect(box.read(`${bad}.off`)).toBe(PLUGIN)
  })

  test("a difference that nobody can act on is a note, with no command", async () => {
    const { box, shell, publish, recordStart } = await clinic()
    publish("a")
    await shell("ocp install a --host mimo")
    recordStart(mimo, {
      a: { problems: [{ code: "tool-displaced:task", message: "its hook runs once", quiet: true }] },
    })
    const { stdout } = await box.ocp(["doctor"])
    expect(stdout).toMatch(/loaded\n\nnote: a on MiMo Code: Its hook runs once\.\n\nHealthy/)
  })

  test("a fix comes from the record's fields, and from the wording only in a record of the first release", async () => {
    const { shell, doctor, publish, recordStart } = await clinic()
    publish("marked", "worded", "old")
    await shell("ocp install marked worded old --host mimo")
    const failed = (more) => ({ ...failure, problems: [{ code: "load-failed", message: "run: ocp setup", ...more }] })
    recordStart(mimo, { marked: failed({ stack: [], fix: "set-up" }), worded: failed({ stack: [] }), old: failed({}) })
    const fixes = Object.fromEntries((await doctor()).findings.map(({ plugin, fix }) => [plugin, fix.split(" ")[1]]))
    expect(fixes).toEqual({ marked: "setup", worded: "remove", old: "setup" })
  })

  test("a failure is forgotten once the file is edited, and is no longer proof of anything", async () => {
    const { box, shell, doctor, recordStart } = await clinic()
    box.write({ ".kilo/plugins/mine.js": "throw 1" })
    await shell("ocp setup --host kilo")
    recordStart(kilo, { [box.path(".kilo/plugins/mine.js")]: failure })
    expect((await doctor()).code).toBe(1)
    box.write({ ".kilo/plugins/mine.js": PLUGIN })
    expect(await doctor()).toMatchObject({ code: 0, loads: { "mine.js": "not started" } })
  })

  test("twenty healthy plugins on four hosts fit one screen", async () => {
    const { box, shell, publish, recordStart } = await clinic()
    const names = Array.from({ length: 20 }, (_, index) => `opencode-plugin-${index}`)
    const flags = supportedHosts.flatMap(({ id }) => ["--host", id])
    publish(...names)
    await shell(`ocp install ${[...names, ...flags].join(" ")}`)
    for (const host of supportedHosts) recordStart(host, Object.fromEntries(names.map((name) => [name, {}])))
    const { stdout, stderr, code } = await box.ocp(["doctor", ...flags])
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" })
    expect(stdout.split("\n").length).toBeLessThanOrEqual(24)
    for (const name of names) expect(stdout).toContain(`${name} 1.0.0`)
    expect(stdout).toContain("Healthy")
  })
})

describe("each finding's command fixes it", () => {
  test.for([kilo, mimo, opencode2])("missing, empty, damaged and unadapted trees on $name", async (host) => {
    const { box, shell, doctor, cure, publish } = await clinic()
    const names = ["gone", "empty", "damaged", "plain", "old", "lost"]
    const flags = ["--host", host.id]
    publish(...names)
    await shell(`ocp install ${names.join(" ")} --host ${host.id}`)
    const at = Object.fromEntries((await doctor(flags)).hosts[0].plugins.map(({ name, path }) => [name, path]))
    const manifest = (name) => JSON.parse(box.read(`${at[name]}/package.json`))
    rmSync(at.gone.replace(/(@latest).*/, "$1"), { recursive: true })
    rmSync(at.empty, { recursive: true })
    mkdirSync(at.empty)
    rmSync(`${at.lost}/.ocp-entry`, { recursive: true })
    box.write({
      [`${at.damaged}/package.json`]: "{",
      [`${at.plain}/package.json`]: manifest("plain").ocp.original,
      [`${at.old}/package.json`]: { ...manifest("old"), ocp: { ...manifest("old").ocp, build: "000000000000" } },
    })

    const sick = await doctor(flags)
    expect(sick.code).toBe(1)
    expect(sick.faults).toEqual([
      "adapted-by-other-build old",
      "cache-empty empty",
      "not-adapted lost",
      "not-adapted plain",
      "not-installed gone",
      "tree-damaged damaged",
    ])
    await cure(sick)
    expect(await doctor(flags)).toMatchObject({ code: 0, faults: [] })
  })

  test("a hidden list, with the resident and a plugin's options in it", async () => {
    const { box, doctor, cure, publish } = await clinic()
    publish("a", "b")
    box.write({
      "folder/package.json": { name: "folder", version: "1.0.0" },
      "folder/index.js": PLUGIN,
      "mine.js": PLUGIN,
      [KILO]: { plugin: ["./.ocp", ["a@1", { level: 3 }], box.path("mine.js"), box.path("folder"), "./none.js"] },
      "~/.config/kilo/opencode.json": { plugin: ["b"] },
    })
    const sick = await doctor()
    const hidden = ["a", "folder", "mine.js", "none.js"].map((name) => `list-hidden ${name}`)
    expect(sick.faults).toEqual([...hidden, "not-installed b", "resident-hidden"])
    await cure(sick)
    expect((await doctor()).faults).toEqual([])
    expect(JSON.parse(box.read("~/.config/kilo/opencode.json")).plugin).toContainEqual(["a@1", { level: 3 }])
  })

  test("a resident that is missing, damaged, late or of another build", async () => {
    const { box, shell, doctor, cure, publish } = await clinic()
    publish("a")
    await shell("ocp install a --host mimo --no-provider-shim")
    const file = "~/.config/mimocode/.ocp/package.json"
    const manifest = JSON.parse(box.read(file))
    const harms = {
      "resident-missing": () => box.write({ [MIMO]: { plugin: ["a"] } }),
      "resident-late": () => box.write({ [MIMO]: { plugin: ["a", "./.ocp"] } }),
      "resident-outdated": () => box.write({ [file]: { ...manifest, ocp: { ...manifest.ocp, build: "0" } } }),
      "resident-damaged": () => rmSync(box.path(`~/.config/mimocode/.ocp/${manifest.ocp.build}`), { recursive: true }),
    }
    for (const [code, harm] of Object.entries(harms)) {
      harm()
      const sick = await doctor()
      expect(sick.faults).toEqual([code])
      await cure(sick)
    }
    expect((await doctor()).faults).toEqual([])
    expect(JSON.parse(box.read(file)).ocp.providerShim).toBe(false)
  })

  test("a missing file, a dropped spec and a provider that is not installed", async () => {
    const { box, doctor, cure } = await clinic()
    box.registry.publish({ name: "llm", files: { "index.js": "export const createLlm = () => ({})" } })
    box.write({ [KILO]: { plugin: ["./none.js", "opencode-copilot-auth"], provider: { mine: { npm: "llm" } } } })
    const sick = await doctor()
    const faults = ["file-missing none.js", "ignored opencode-copilot-auth", "not-installed llm", "resident-missing"]
    expect(sick.faults).toEqual(faults)
    await cure(sick)
    expect(await doctor()).toMatchObject({ code: 0, faults: [], loads: { llm: "unobserved" } })
  })

  test("a config that is a folder, a link that loops and a spec that leaves the cache", async () => {
    const { box, doctor, cure } = await clinic()
    box.write({ [KILO]: { plugin: ["x@../../y"] }, "kilo.json/inner": "", ".kilo/keep": "" })
    symlinkSync("plugins", box.path(".kilo/plugins"))
    const sick = await doctor()
    expect(sick.faults).toEqual(["bad-spec x", "config-damaged", "resident-missing", "unreadable"])
    await cure(sick, { EDITOR: "truncate -s 0" })
    expect((await doctor()).faults).toEqual([])
  })

  test("variables that are in the way", async () => {
    const { box, shell, doctor } = await clinic()
    box.write({ [KILO]: {}, ".opencode/plugins/a.js": "export const A = async () => process.env.OPENCODE_CONFIG_DIR" })
    await shell("ocp setup --host kilo")
    const env = { KILO_PURE: "1", KILO_CONFIG_DIR: box.path("extra"), MIMOCODE_HOME: "here", OPENCODE_VERSION: "v9" }
    const sick = await doctor([], { env })
    expect(sick.faults).toEqual(["bridge-off a.js", "host-unclear", "host-unclear", "pure-mode"])
    const fixes = sick.findings.filter(({ severity }) => severity !== "note").map(({ fix }) => fix)
    expect((await shell(`${fixes.join("; ")}; ocp doctor`, env)).stdout).not.toMatch(/error|warning/)
  })
})

describe("the registry", () => {
  test("a stale @latest is found and updated, also where the plugin fails; a pinned one is left", async () => {
    const { box, shell, doctor, cure, publish, recordStart } = await clinic()
    publish("@me/a", "pinned")
    await shell("ocp install @me/a pinned@1.0.0 --host kilo")
    recordStart(kilo, { "@me/a": failure, pinned: {} })
    expect((await doctor()).finding("load-failed").fix).toBe("ocp remove @me/a --host kilo")
    for (const name of ["@me/a", "pinned"])
      box.registry.publish({ name, version: "1.1.0", files: { "index.js": PLUGIN } })

    const asked = box.registry.requests.length
    await doctor()
    expect(box.registry.requests.length).toBe(asked)
    const sick = await doctor(["--refresh"])
    expect(sick.faults).toEqual(["load-failed a", "stale-latest a"])
    await cure(sick)
    expect(await doctor()).toMatchObject({ code: 0, faults: [], loads: { a: "not started" } })
  })

  test("it gets its token; one that stalls or fails, and offline, cost no finding", async () => {
    const { box, shell, doctor, publish } = await clinic()
    publish("a")
    await shell("ocp install a --host kilo")
    const latest = async (env?) => {
      const { code, faults, hosts } = await doctor(["--refresh"], { env, timeout: 14_000 })
      expect({ code, faults }).toEqual({ code: 0, faults: [] })
      return hosts[0].plugins[0].latest
    }
    for (const fault of [{ stall: true }, { reset: true }, { status: 500 }]) {
      const end = box.registry.fault(fault)
      expect(await latest()).toBeUndefined()
      end()
    }
    expect(await latest({ npm_config_offline: "true" })).toBeUndefined()
    box.registry.fault({ token: "s3cret" })
    box.write({ "~/.npmrc": `${box.read("~/.npmrc")}${box.registry.url.replace("http:", "")}:_authToken=s3cret\n` })
    expect(await latest()).toBe("1.0.0")
  })
})

describe("hosts", () => {
  test("none, ZCode alone and a bogus variable give the doctor text and write nothing", async () => {
    const { box } = await clinic()
    const run = (env?) => box.ocp(["doctor"], { env })
    expect(await run()).toMatchObject({ code: 1, stdout: expect.stringContaining("No supported host was found") })
    mkdirSync(box.path("~/.zcode"))
    const { code, stdout } = await run()
    expect(code).toBe(1)
    expect(stdout).toMatch(/T0.*\.zcode-plugin.*is not @opencode-ai\/plugin.*agent tile.*ocp migrate-zcode/s)
    expect((await run({ OPENCODE_COMPAT_HOST: "bogus" })).stdout).toContain("OPENCODE_COMPAT_HOST names no host")
    expect(readdirSync(box.home, { recursive: true }).sort()).toEqual([".npmrc", ".zcode"])
  })

  test("several hosts are all reported, whatever one's executable says", async () => {
    const { box, doctor } = await clinic()
    const programs = { kilo: "echo 8.0.0", mimo: "echo 0.1.2", opencode: "exit 3" }
    for (const [name, line] of Object.entries(programs)) {
      box.write({ [name]: `#!/bin/sh\n${line}\n` })
      chmodSync(box.path(name), 0o755)
      box.link(name, box.path(name))
    }
    box.write({ "~/.zcode/cli/config.json": {}, "~/.config/opencode/opencode.json": {} })
    const { hosts, faults, finding } = await doctor()
    expect(hosts).toMatchObject([
      { id: "opencode", source: "config" },
      { id: "kilo", version: "8.0.0", source: "binary", tier: "T3", gaps: ["permission.ask"] },
      { id: "mimo", version: "0.1.2" },
      { id: "zcode", tier: "T0" },
    ])
    expect(faults).toEqual(["host-newer", "host-unclear"])
    expect(finding("host-newer")).toMatchObject({ host: "kilo", fix: "ocp matrix --host kilo" })
    expect((await doctor([], { env: { OPENCODE_VERSION: "v1" } })).code).toBe(0)
  })
})

test("damaged records, configs and memory are findings that hide no other", async () => {
  const { box, shell, doctor, publish, recordStart } = await clinic()
  publish("a", "b")
  await shell("ocp install a b --host mimo")
  recordStart(mimo, { b: failure, c: { problems: [null] }, d: { format: 2 }, e: { hooks: "x" } })
  const records = recordFolder(mimo, box.env)
  box.write({
    [`${records}/a.json`]: '{"format":1,"plu',
    [`${records}/f.json`]: "null",
    [`${records}/g.json/inner`]: "",
    [`${records}/b.json.123`]: "half a record",
    "~/.cache/ocp/doctor.json": '{"format":1,"answers":[null]}',
    "mimocode.json": '{\n  "plugin": [,]\n}',
    "mimocode.jsonc": { plugin: "c" },
    ".mimocode/mimocode.json": { plugin: ["file:///%zz"] },
    ".mimocode/mimocode.jsonc": { plugin: ["x@../../y", "z@https://me:s3cret@example.com/z.tgz"] },
  })
  const sick = await doctor([], { env: { MIMOCODE_CONFIG_CONTENT: "[" } })
  expect(sick).toMatchObject({ code: 1, loads: { a: "unknown", b: "failed" } })
  expect(sick.faults).toEqual([
    "bad-spec x",
    ...Array(4).fill("config-damaged"),
    "load-failed b",
    "not-installed z",
    ...Array(6).fill("record-damaged"),
  ])
  const configs = sick.findings.filter(({ code }) => code === "config-damaged")
  expect(configs[0].message).toContain("mimocode.json:2:14")
  expect((await shell(configs[0].fix, { EDITOR: "echo" })).stdout.trim()).toBe(box.path("mimocode.json"))
  expect(configs[1].fix).toBe("unset MIMOCODE_CONFIG_CONTENT")
  expect(JSON.stringify(sick)).not.toContain("s3cret")
})

test("code that names OpenCode's folders or binary is pointed out on a fork, and never run", async () => {
  const { box, shell, doctor } = await clinic()
  const sources = {
    joins: 'export const folder = join(homedir(), ".config", "opencode", "mine")',
    spawns: 'export const run = () => spawn("opencode", ["run"])',
    clean: '// Put it in ~/.config/opencode/ or ".opencode".\nexport const title = "opencode"',
  }
  for (const [name, source] of Object.entries(sources)) {
    const files = { "index.js": `import "./inner.js"\n${PLUGIN}`, "inner.js": source, "unused.js": sources.spawns }
    box.registry.publish({ name, files })
  }
  await shell("ocp install joins spawns clean --host kilo --host opencode")
  const { hosts, code } = await doctor()
  const ties = hosts.map(({ plugins }) => plugins.map((plugin) => plugin.ties.join()))
  expect({ code, ties }).toEqual({
    code: 0,
    ties: [
      ["", "", ""],
      ["folders", "binary", ""],
    ],
  })
  expect((await box.ocp(["doctor"])).stdout).toMatch(/folders.*: joins\n.*binary.*: spawns\n/)
})
