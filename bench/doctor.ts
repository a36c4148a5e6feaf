// `ocp doctor` on four hosts against an empty Node process, once the hosts' versions and the registry's answers are known.

import { builtFile } from "../conformance/places.ts"
import type { Env } from "../profiles/folders.ts"
import { supportedHosts } from "../profiles/index.ts"
import { recordFile } from "../runtime/report/load-record.ts"
import { Sandbox } from "../tests/support/sandbox.ts"
import { race, row } from "./measure.ts"
import { directly } from "./support.ts"

const names = Array.from({ length: 200 }, (_, index) => `opencode-plugin-${index}`)
const box = await Sandbox.open()
try {
  await box.provide(...supportedHosts.map(({ id }) => id))
  for (const name of names) box.registry.publish({ name, files: { "index.js": "export default async () => ({})" } })
  const sides = [directly(box, box.env, "-e", "")]
  for (const size of [20, 110, 200])
    sides.push(directly(box, await hostsWith(names.slice(0, size)), builtFile("cli.cjs"), "doctor"))

  const [empty, few, some, many] = await race(sides, 21)
  const ms = (...times: number[]): string => times.map((time) => `${time.toFixed(0)} ms`).join(", ")
  row("doctor, 20 plugins on four hosts / an empty Node process", few / empty, "x", { atMost: 4 }, ms(few, empty))
  const growth = (many - some) / (some - few)
  row("doctor, cost of plugins 111 to 200 / of 21 to 110", growth, "x", { atMost: 1.5 }, ms(few, some, many))
} finally {
  await box.close()
}

/** An environment in which every host lists these plugins and has the record of a start. The caches are shared. */
async function hostsWith(plugins: string[]): Promise<Env> {
  const own = (kind: string): string => box.path(`~/${kind}-${plugins.length}`)
  const env = { ...box.env, XDG_CONFIG_HOME: own("config"), XDG_STATE_HOME: own("state") }
  await box.ocp(["install", ...plugins], { env, timeout: 600_000 })

  const at = new Date().toISOString()
  const record = { format: 1, start: `${at} 1`, at, status: "loaded", hooks: ["tool"], problems: [] }
  for (const host of supportedHosts)
    for (const plugin of ["ocp", ...plugins]) box.write({ [recordFile(host, plugin, env)]: { ...record, plugin } })

  const { verdict, hosts } = JSON.parse((await box.ocp(["doctor", "--json"], { env })).stdout)
  const count = hosts.flatMap((host) => host.plugins).length
  if (verdict !== "healthy" || count !== 4 * plugins.length) throw new Error(`${count} plugins are ${verdict}.`)
  return env
}
