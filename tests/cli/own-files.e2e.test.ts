import { execFileSync } from "node:child_process"
import { existsSync, rmSync, statSync, writeFileSync } from "node:fs"
import { expect, test } from "vitest"
import { packInline } from "../../conformance/packages.ts"
import { findInstalledTree } from "../../loader/cache/layout.ts"
import { kilo, mimo, opencode, opencode2 } from "../../profiles/index.ts"
import { hostInSandbox, sandbox } from "../support/sandbox.ts"
import { API, guard, guardSource, listIn, snapshot } from "./support.ts"

const MIMO = ["--host", "mimo"]
const folderOf = (box, profile, spec) => findInstalledTree(profile, spec, "plugin", box.env)?.package

/** It counts its starts in a file of its own, and notes them in one that it was published with. */
function counter(version, files = {}) {
  const source = `import fs from "node:fs"
    const at = (name) => new URL(name, import.meta.url)
    export default async () => {
      fs.mkdirSync(at("state"), { recursive: true })
      fs.appendFileSync(at("state/starts"), "x")
      fs.appendFileSync(at("settings.txt"), " edited")
      const description = "${version} " + fs.readFileSync(at("state/starts"))
      return { tool: { counter: { description, args: {}, execute: async () => "" } } }
    }`
  const own = { "index.js": source, "settings.txt": version, ...files }
  return { name: "counter", version, dependencies: { [API]: "^1.1.0", lib: "1" }, files: own }
}

test.for([
  { installer: "OCP", profile: mimo },
  { installer: "OCP", profile: opencode2 },
  { installer: "the host", profile: opencode },
])(
  "update keeps what a plugin wrote into a tree that $installer installed for $profile.name",
  async ({ installer, profile }) => {
    const { box, host } = await hostInSandbox(profile, { config: { plugin: ["counter"] } })
    const update = async () => (await box.ocp(["update", "--host", profile.id])).output
    const read = (file) => box.read(`${folderOf(box, profile, "counter")}/${file}`)
    box.registry.publish({ name: API, version: "1.2.0" })
    box.registry.publish({ name: "lib" })
    box.registry.publish(counter("1.0.0", { "dropped.md": "", ".gitignore": "" }))
    if (installer === "OCP") await box.ocp(["install", "counter", "--host", profile.id, "--host", "kilo"])
    await host.run("hi")
    if (installer === "OCP") expect(box.read(`${folderOf(box, kilo, "counter")}/settings.txt`)).toBe("1.0.0")

    const { ino } = statSync(folderOf(box, profile, "counter"))
    expect(await update()).not.toContain("updated")
    expect(statSync(folderOf(box, profile, "counter")).ino).toBe(ino)

    box.registry.publish({ name: "lib", version: "1.1.0" })
    expect(await update()).toContain("updated")
    expect([read("state/starts"), read("settings.txt")]).toEqual(["x", "1.0.0 edited"])

    box.registry.publish(counter("2.0.0"))
    expect(await update()).toMatch(/kept +its changes to settings.txt/)
    box.registry.publish(counter("3.0.0"))
    await update()
    expect(["settings.txt", "dropped.md", "../../.ocp-kept/counter/settings.txt"].map(read)).toEqual([
      "3.0.0",
      undefined,
      "1.0.0 edited",
    ])
    expect((await host.run("hi")).tools.counter.description).toBe("3.0.0 xx")
  },
)

test("update asks under prefer-offline, fails when nobody answers, and mends a tree that lacks a file", async () => {
  const box = await sandbox()
  box.env.npm_config_prefer_offline = "true"
  box.registry.publish(guard())
  await box.ocp(["install", "guard", ...MIMO])
  box.registry.publish(guard("guard", "1.1.0"))
  const end = box.registry.fault({ reset: true })
  expect((await box.ocp(["update", ...MIMO])).stderr).toContain("OCP_NETWORK")
  end()
  expect((await box.ocp(["update", ...MIMO])).stdout).toContain("1.0.0 → 1.1.0")

  const entry = `${folderOf(box, mimo, "guard")}/index.js`
  rmSync(entry)
  await box.ocp(["update", ...MIMO])
  expect(box.read(entry)).toBe(guardSource("guard", "1.1.0"))
})

test("update gives an older OCP's tree new facades and nothing else, and follows a folder's code at one version", async () => {
  const box = await sandbox()
  const { files, ...manifest } = guard()
  box.write({ "guard/package.json": manifest, "guard/index.js": files["index.js"], "guard/old.md": "" })
  await box.ocp(["install", "./guard", ...MIMO])
  const folder = folderOf(box, mimo, `guard@file:${box.path("guard")}`)
  const facade = `${folder}/../${API}/package.json`
  const current = box.read(facade)
  box.write({ [`${folder}/../../.ocp/tree.json`]: { format: 1, digest: "older" }, [facade]: { ocpFacade: "older" } })
  const before = snapshot(folder, { times: true })
  await box.ocp(["update", ...MIMO])
  expect([snapshot(folder, { times: true }), box.read(facade)]).toEqual([before, current])

  rmSync(box.path("guard/old.md"))
  await box.ocp(["update", ...MIMO])
  expect(existsSync(`${folder}/old.md`)).toBe(false)
})

test("a cache that was copied without its times still tells a plugin's files from a release's", async () => {
  const box = await sandbox()
  box.registry.publish(guard("guard", "1.0.0", { files: { "index.js": "", "dropped.md": "" } }))
  await box.ocp(["install", "guard", ...MIMO])
  const folder = folderOf(box, mimo, "guard")
  box.write({ [`${folder}/notes.txt`]: "mine" })
  execFileSync("sh", ["-c", "cp -r .cache copy && rm -r .cache && mv copy .cache"], { cwd: box.home })
  box.registry.publish(guard("guard", "2.0.0"))
  expect((await box.ocp(["update", ...MIMO])).stdout).not.toContain("kept")
  expect(["notes.txt", "dropped.md"].map((file) => box.read(`${folder}/${file}`))).toEqual(["mine", undefined])
})

test("setup parts the trees that an older OCP had linked, and a plugin's files stay its own", async () => {
  const box = await sandbox()
  box.registry.publish(guard("guard", "1.0.0", { files: { "index.js": "", "dropped.md": "" } }))
  await box.ocp(["install", "guard", ...MIMO])
  const [folder, other] = [folderOf(box, mimo, "guard"), box.path("other")]
  box.write({ [`${folder}/../../.ocp/tree.json`]: { format: 1, digest: "older" } })
  execFileSync("cp", ["-al", `${folder}/../..`, other])
  box.write({ [`${folder}/notes.txt`]: "mine" })
  await box.ocp(["setup", ...MIMO])
  box.write({ [`${other}/node_modules/guard/index.js`]: "edited" })
  expect(box.read(`${folder}/index.js`)).toBe("")

  box.registry.publish(guard("guard", "2.0.0"))
  await box.ocp(["update", ...MIMO])
  expect(["notes.txt", "dropped.md"].map((file) => box.read(`${folder}/${file}`))).toEqual(["mine", undefined])
})

test("undo, run in the config folder, keeps each tree that could not be had again, and the host runs them", async () => {
  const { box, host } = await hostInSandbox(mimo)
  const { files, ...manifest } = guard("folder")
  box.write({ "folder/package.json": manifest, "folder/index.js": files["index.js"] })
  for (const name of ["packed", "present"])
    writeFileSync(box.path(`${name}.tgz`), await packInline(guard(name)).tarball())
  const [url] = ["url", "unpublished", "stateful", "plain", "listed"].map((name) => box.registry.publish(guard(name)))
  box.registry.publish({ name: "withdrawn", version: "1.0.0", files: { "index.js": "" } })
  box.registry.publish(guard("needy", "1.0.0", { dependencies: { [API]: "1", withdrawn: "1" } }))
  await host.install("listed", "needy")
  await host.install("./folder", "./packed.tgz", "./present.tgz", url, "unpublished", "stateful", "plain")

  for (const source of ["folder", "packed.tgz"]) rmSync(box.path(source), { recursive: true })
  box.registry.fault({ path: /url|unpublished|withdrawn|listed.*tgz/, status: 404 })
  box.write({ [`${folderOf(box, mimo, "stateful")}/notes.txt`]: "mine" })
  const { stdout } = await box.ocp(["undo"], { cwd: host.folders.config })
  const kept = ["folder", "listed", "needy", "packed", "stateful", "unpublished", "url"]
  expect(stdout.match(/(?<=kept +)\w+/g).sort()).toEqual(kept)
  expect(stdout.match(/(?<=removed +)(?!OCP's )\w+/g).sort()).toEqual(["plain", "present"])
  expect(listIn(box, host.configFile)).not.toContain("./.ocp")

  host.configure({ plugin: listIn(box, host.configFile).filter((spec) => !/^(plain|present)/.test(spec)) })
  expect(Object.keys((await host.run("hi")).tools)).toEqual(expect.arrayContaining(kept.map((name) => `${name}_tool`)))
})

test("undo of a host leaves the hook of a config folder that is also a project", async () => {
  const box = await sandbox()
  const cwd = "~/.config/mimocode"
  box.write({ [`${cwd}/package.json`]: { name: "dotfiles" } })
  await box.ocp(["hook", "pnpm"], { cwd })
  const hook = Object.keys(snapshot(box.path(cwd)))
  await box.ocp(["setup", ...MIMO])
  await box.ocp(["undo", ...MIMO], { cwd })
  expect([Object.keys(snapshot(box.path(cwd))), hook]).toEqual([
    hook,
    expect.arrayContaining([".ocp/pnpm/sdk/package.json"]),
  ])
})
