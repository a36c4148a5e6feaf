import { rmSync } from "node:fs"
import { expect, test } from "vitest"
import { mimo, opencode2, supportedHosts } from "../../profiles/index.ts"
import { recordFile } from "../../runtime/report/load-record.ts"
import { clinic, PLUGIN } from "./support.ts"

const SOURCES = {
  good: PLUGIN,
  hookless: "export const Plugin = async () => {}",
  throws: 'export const Plugin = async () => { throw new Error("no account; token=s3cret") }',
  twice: "export const helper = () => {}; export const Plugin = async () => { throw new Error(`no`) }",
  unlinked: `import "not-installed-anywhere"\n${PLUGIN}`,
  gaps: `export const Plugin = async () => ({
    async "permission.ask"() {}, async "experimental.provider.small_model"() {}, async "experimental.text.complete"() {},
  })`,
}

test.for(supportedHosts)("doctor tells what $name did with each plugin at its last start", async (profile) => {
  const { box, doctor, cure, shell } = await clinic()
  const host = await box.host(profile)
  for (const [name, source] of Object.entries(SOURCES)) box.registry.publish({ name, files: { "index.js": source } })
  box.write({ ".opencode/plugins/local.js": PLUGIN, ".opencode/plugins/torn.js": "export const = 1" })
  await host.install(...Object.keys(SOURCES))
  box.write({ [recordFile(profile, "long-gone", box.env)]: "{" })
  const before = await doctor()
  expect(before).toMatchObject({ code: 0, faults: ["record-damaged"], loads: { good: "not started" } })
  expect(before.hosts).toMatchObject([{ id: profile.id, version: profile.program.version, source: "binary" }])

  const { fix } = before.finding("record-damaged")
  expect(fix).toContain(`&& ${before.finding("not-started").fix}`)
  const { stderr } = await shell(fix)

  const after = await doctor()
  expect(after).toMatchObject({
    code: 1,
    loads: {
      good: "loaded",
      hookless: "loaded",
      gaps: "loaded",
      throws: "failed",
      twice: "failed",
      unlinked: "failed",
      "torn.js": "failed",
    },
  })
  expect(after.loads["local.js"]).toMatch(/^(loaded|unobserved)$/)
  const never = ["permission.ask", "experimental.provider.small_model", "experimental.text.complete"]
  const gaps = never
    .filter((hook) => profile.hooks.missing.includes(hook))
    .filter((hook) => !(hook.endsWith("small_model") && profile.quirks.titleSkipsHooks))
    .map((hook) => `hook-unsupported:${hook} gaps`)
  expect(after.faults).toEqual(expect.arrayContaining(gaps))
  const { stdout } = await box.ocp(["doctor"])
  expect(stdout).toMatch(/error: throws on .*no account/)
  expect(stdout).toMatch(/error: unlinked on .*not-installed-anywhere/)
  expect(stdout).not.toContain("s3cret")
  if (profile.pluginApi === "classic") expect(stderr.match(/\[ocp\] throws on/g)).toHaveLength(1)

  await cure(after, { EDITOR: 'sed -i s/"gaps"/["gaps",{"ocp":{"permissionAsk":true}}]/' })
  expect(await doctor()).toMatchObject({ code: 0, faults: [], loads: { good: "loaded" } })
})

test("a plugin that the 2.x service passes over is found, and its command cures it", async () => {
  const { box, doctor, cure, publish } = await clinic()
  const host = await box.host(opencode2, { service: true })
  publish("hollow", "good")
  await host.install("hollow", "good")
  const { hosts } = await doctor()
  const entries = `${hosts[0].plugins[0].path}/.ocp-entry`
  rmSync(`${entries}/${/runtime-\w+/.exec(box.read(`${entries}/server.mjs`))}`, { recursive: true })
  await host.run("hello")

  const sick = await doctor()
  expect(sick).toMatchObject({ code: 1, faults: ["not-loaded hollow"] })
  await cure(sick)
  expect(await doctor()).toMatchObject({ verdict: "healthy", loads: { hollow: "loaded", good: "loaded" } })
})

test("a plugin on a fork reads the host's variable as it is imported, and no child inherits it", async () => {
  const { box } = await clinic()
  const host = await box.host(mimo)
  const source = `
    import { execSync } from "node:child_process"
    import { writeFileSync } from "node:fs"
    const { OPENCODE_CONFIG_DIR: folder, OPENCODE_TUI_CONFIG: own, OPENCODE_CONFIG_CONTENT: inline } = process.env
    const leaked = [execSync("env"), Bun.spawnSync(["env"]).stdout].some((text) => text.includes("OPENCODE_CONFIG"))
    writeFileSync("seen.json", JSON.stringify({ folder, own, inline, leaked }))
    ${PLUGIN}`
  box.registry.publish({ name: "aware", files: { "index.js": source } })
  await host.install("aware")
  const variables = {
    MIMOCODE_CONFIG_DIR: host.folders.config,
    MIMOCODE_CONFIG_CONTENT: "{}",
    MIMOCODE_TUI_CONFIG: box.path("theirs.json"),
    OPENCODE_TUI_CONFIG: "mine",
  }
  const seenWith = async (env) => {
    await host.exec(["models"], { env })
    return JSON.parse(box.read("seen.json"))
  }
  expect(await seenWith(variables)).toEqual({ own: "mine", leaked: false })
  const bridged = await seenWith({ ...variables, OPENCODE_COMPAT_PATH_BRIDGE: "1" })
  expect(bridged).toEqual({ folder: host.folders.config, own: "mine", leaked: false })
})
