import { cpSync, existsSync, rmSync, utimesSync } from "node:fs"
import { expect, test } from "vitest"
import { mimo } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { guard, hostTree, readSecrets, snapshot } from "./support.ts"

/** Kills the process just before its nth change to anything that a host can see. Drafts and locks are not that. */
const KILLER = `const fs = require("node:fs")
let left = Number(process.env.KILL_AT)
const visible = (file) => /\\/\\.(config|cache)\\//.test(file) && !/\\.ocp-(draft|lock)|\\.js(on)?\\.\\d+$/.test(file)
for (const name of ["renameSync", "rmSync", "rmdirSync", "writeFileSync", "symlinkSync", "unlinkSync"]) {
  const real = fs[name]
  fs[name] = (...args) => {
    const files = name === "renameSync" ? args : [args[name === "symlinkSync" ? 1 : 0]]
    if (files.some((file) => visible(String(file))) && --left === 0) process.kill(process.pid, "SIGKILL")
    return real(...args)
  }
}
require("node:module").syncBuiltinESMExports()`

const LOCK = "~/.config/mimocode/.ocp-lock"
const isLeftover = (file) => /\.ocp-(draft|lock)|\.js(on)?\.\d+$/.test(file)
const filesOf = (home) =>
  Object.fromEntries(Object.entries(snapshot(home)).filter(([file, kind]) => kind !== "folder" && !isLeftover(file)))

test("killed before any write, each command leaves every file old or new, and its next run finishes the job", async () => {
  const { box } = await hostInSandbox(mimo, { config: { plugin: ["theirs"] } })
  box.registry.publish(guard())
  box.write({
    "killer.cjs": KILLER,
    "~/.cache/mimocode/version": "21",
    ...hostTree("~/.cache/mimocode/packages/theirs@latest", guard("theirs", "1.0.0", { dependencies: {} })),
  })
  const copy = (from, to) => {
    for (const folder of [".config", ".cache"]) {
      rmSync(box.path(`${to}/${folder}`), { recursive: true, force: true })
      cpSync(box.path(`${from}/${folder}`), box.path(`${to}/${folder}`), { recursive: true })
    }
  }

  for (const args of [
    ["install", "guard"],
    ["update", "guard"],
    ["setup", "--no-provider-shim"],
    ["remove", "guard"],
    ["undo"],
  ]) {
    if (args[0] === "update") box.registry.publish(guard("guard", "1.1.0"))
    const run = (env) => box.ocp([...args, "--host", "mimo"], { env })
    copy("~", "start")
    const before = filesOf(box.home)
    expect(await run()).toMatchObject({ code: 0 })
    const after = filesOf(box.home)

    let kills = 0
    for (; ; kills++) {
      copy("start", "~")
      if ((await run({ KILL_AT: String(kills + 1), NODE_OPTIONS: "--require ./killer.cjs" })).code === 0) break
      const torn = Object.entries(filesOf(box.home)).filter(
        ([file, hash]) => hash !== before[file] && hash !== after[file],
      )
      expect(torn, `${args[0]} killed at ${kills + 1}`).toEqual([])
      // The next test waits for a dead owner's lock. Here it is aged instead.
      if (existsSync(box.path(LOCK))) utimesSync(box.path(LOCK), 1, 1)
      const again = await run()
      expect(filesOf(box.home), `${args[0]} killed at ${kills + 1}: ${again.output}`).toEqual(after)
    }
    expect(kills).toBeGreaterThan(0)
  }
})

test("after a kill the host starts, and the next command takes over the dead owner's lock", async () => {
  const { box, host } = await hostInSandbox(mimo)
  box.registry.publish(guard())
  box.write({ "killer.cjs": KILLER })
  await box.ocp(["install", "guard"], { env: { KILL_AT: "4", NODE_OPTIONS: "--require ./killer.cjs" } })
  expect(existsSync(box.path(LOCK))).toBe(true)

  const [started] = await Promise.all([host.run("hi"), host.install("guard")])
  expect(started.tools).toHaveProperty("read")
  expect((await readSecrets(host, ["guard"])).verdicts).toEqual({ guard: "refused" })
  expect(Object.keys(snapshot(box.home)).filter(isLeftover)).toEqual([])
})
