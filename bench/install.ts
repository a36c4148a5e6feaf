// `ocp install` against plain npm, on real plugins from a loopback registry.

import { execFileSync } from "node:child_process"
import { mkdirSync, rmSync } from "node:fs"
import { builtFile } from "../conformance/places.ts"
import { Sandbox } from "../conformance/sandbox.ts"
import { supportedHosts } from "../profiles/index.ts"
import { race, row } from "./measure.ts"
import { must, REAL_PLUGINS, seconds } from "./support.ts"

const box = await Sandbox.open()
await box.provide("npm")
await box.registry.stock(...REAL_PLUGINS)
box.registry.publish({
  name: "one-file",
  dependencies: { "@opencode-ai/plugin": "^1.1.0" },
  files: { "index.js": "export default async () => ({})" },
})

const clear = (cold: boolean) => () => {
  for (const folder of ["~/.cache", "~/.config", "plain", ...(cold ? ["~/.npm"] : [])])
    rmSync(box.path(folder), { recursive: true, force: true })
  mkdirSync(box.path("plain"))
  box.write({ "plain/package.json": {} })
}
const ocp =
  (specs: string[], hosts = ["mimo"]) =>
  () =>
    must(box.ocp(["install", ...specs, ...hosts.flatMap((id) => ["--host", id])]))
const npm = (spec: string) => () => must(box.exec(["npm", "install", "--ignore-scripts", spec], { cwd: "plain" }))

async function versusNpm(what: string, spec: string, cold: boolean, atLeast: number, rounds: number): Promise<void> {
  const [plain = 0, ours = 0] = await race(
    [npm(spec), ocp([spec])].map((run) => ({ before: clear(cold), run })),
    rounds,
  )
  row(`${what}: times as fast as npm`, plain / ours, "x", { atLeast }, `${seconds(ours)}, npm ${seconds(plain)}`)
}

const [pty = "", ...others] = REAL_PLUGINS
await versusNpm("Install `opencode-pty`, cold", pty, true, 4, 7)
await versusNpm("Install `opencode-pty`, warm", pty, false, 4, 7)
const end = box.registry.fault({ latency: 50 })
await versusNpm("Install `opencode-pty`, cold, 50 ms of latency", pty, true, 1, 3)
end()
await versusNpm("Install a one-file plugin, cold", "one-file", true, 4, 3)
for (const spec of others) await versusNpm(`Install \`${spec.replace(/@[^@]+$/, "")}\`, cold`, spec, true, 1, 1)

const kilobytes = (folder: string) =>
  Number.parseInt(execFileSync("du", ["-sk", box.path(folder)], { encoding: "utf8" }), 10)
clear(true)()
await npm(pty)()
box.write({ "peak.cjs": 'process.on("exit", () => console.log("peak", process.resourceUsage().maxRSS))' })
const { stdout } = await must(
  box.exec(["node", "--require", "./peak.cjs", builtFile("cli.cjs"), "install", pty, "--host", "mimo"]),
)
const [ours, plain] = [kilobytes("~/.cache") + kilobytes("~/.config"), kilobytes("plain")]
row(
  "Disk for `opencode-pty`, of npm's",
  (100 * ours) / plain,
  "%",
  { atMost: 40 },
  `${ours >> 10} MB, npm ${plain >> 10} MB`,
)
row("Peak memory installing `opencode-pty`", Number(/peak (\d+)/.exec(stdout)?.[1]) / 1024, " MB", { atMost: 250 })

const ten = REAL_PLUGINS.slice(0, 10)
const sides = [["mimo"], supportedHosts.map(({ id }) => id)].map((hosts) => ({
  before: clear(true),
  run: ocp(ten, hosts),
}))
const [one = 0, four = 0] = await race(sides, 5)
row("Ten plugins: four hosts against one", four / one, "x", { atMost: 1.5 }, `${seconds(four)}, one ${seconds(one)}`)
box.registry.requests.length = 0
sides[1]?.before()
await sides[1]?.run()
const tarballs = box.registry.requests.filter(({ tarball }) => tarball).map(({ path }) => path)
row(
  "Ten plugins, four hosts: downloads of each package",
  tarballs.length / new Set(tarballs).size,
  "x",
  { atMost: 1 },
  `${tarballs.length} packages`,
)
await box.close()
