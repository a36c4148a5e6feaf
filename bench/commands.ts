// The commands that have nothing to download, against an empty Node process.

import { builtFile } from "../conformance/places.ts"
import { Sandbox } from "../conformance/sandbox.ts"
import { supportedHosts } from "../profiles/index.ts"
import { race, row } from "./measure.ts"
import { directly, must } from "./support.ts"

const box = await Sandbox.open()
const names = Array.from({ length: 200 }, (_, index) => `plugin-${index}`)
const files = { "index.js": "export default async () => ({})" }
for (const name of names) box.registry.publish({ name, dependencies: { "@opencode-ai/plugin": "^1.1.0" }, files })
const [one, four] = [["--host", "mimo"], supportedHosts.flatMap(({ id }) => ["--host", id])]
const ocp = (...args: string[]) => ({ run: () => must(box.ocp(args)) })

async function versusNode(what: string, args: string[], target = {}): Promise<void> {
  const [empty = 0, ours = 0] = await race(
    [directly(box, box.env, "-e", ""), directly(box, box.env, builtFile("cli.cjs"), ...args)],
    31,
  )
  row(
    `${what}, against an empty Node process`,
    ours / empty,
    "x",
    target,
    `${ours.toFixed(0)} ms, Node ${empty.toFixed(0)} ms`,
  )
}

for (const count of [1, 20, 200]) {
  await ocp("install", ...names.slice(0, count), ...four).run()
  await versusNode(
    `\`setup\` with nothing to do, ${count} plugin${count > 1 ? "s" : ""}`,
    ["setup", ...one],
    count === 20 ? { atMost: 2 } : {},
  )
  if (count === 1) continue
  await versusNode(`The same for four hosts`, ["setup", ...four])
  await versusNode(`\`list\`, ${count} plugins, four hosts`, ["list", ...four])
}

const perPlugin = async (count: number): Promise<number> => {
  const some = names.slice(0, count)
  const before = () => box.ocp(["remove", ...some, ...one])
  return ((await race([{ before, ...ocp("install", ...some, ...one) }], 1))[0] ?? 0) / count
}
const [small, large] = [await perPlugin(20), await perPlugin(200)]
row(
  "`install`, time for each plugin: 200 against 20",
  large / small,
  "x",
  { atMost: 1.2 },
  `${large.toFixed(0)} ms, ${small.toFixed(0)} ms`,
)
await box.close()
