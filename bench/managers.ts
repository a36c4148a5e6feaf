// Each package manager with OCP's hook against the same manager without it. Names on the command line pick managers.

import { rmSync } from "node:fs"
import { builtFile } from "../conformance/places.ts"
import { Sandbox } from "../conformance/sandbox.ts"
import { race, row, type Side } from "./measure.ts"
import { must, REAL_PLUGINS, seconds } from "./support.ts"

interface Manager {
  title: string
  program: string
  /** What `ocp hook` is given. Without it, the hook is the preload. */
  hook?: string
}

const MANAGERS: Manager[] = [
  { title: "pnpm 10", program: "pnpm10", hook: "pnpm" },
  { title: "pnpm 12", program: "pnpm12", hook: "pnpm" },
  { title: "Yarn 4", program: "yarn", hook: "yarn" },
  { title: "npm 11", program: "npm", hook: "npm" },
  { title: "npm 11, preloaded", program: "npm" },
]
const ROUNDS = Number(process.env.OCP_BENCH_ROUNDS ?? 5)
const [DIRECT, ALL] = [40, 1000]

const box = await Sandbox.open()
const [plugin = ""] = REAL_PLUGINS
await box.registry.stock(plugin)
// Yarn asks for this on behalf of a native package that the real API brings. An empty one flatters the unhooked side.
box.registry.publish({ name: "node-gyp" })
publishLibraries()

const chosen = process.argv.slice(2)
for (const manager of MANAGERS.filter(({ program }) => !chosen.length || chosen.includes(program))) {
  const [name = "", version] = plugin.split("@")
  const [plain, hooked] = await compare(manager, { [name]: version })
  const figures = `${seconds(hooked)}, unhooked ${seconds(plain)}`
  row(`${manager.title} installs \`${name}\`: times as fast hooked`, plain / hooked, "x", { atLeast: 2 }, figures)

  const [without, idle] = await compare(manager, libraries(0, DIRECT))
  const cost = `${seconds(idle)}, unhooked ${seconds(without)}`
  row(
    `${manager.title}, 1,000 packages and no plugin: the hook adds`,
    100 * (idle / without - 1),
    "%",
    { atMost: 3 },
    cost,
  )
}
await box.close()

/** A first install, with no lockfile and an empty cache: unhooked, then hooked. */
async function compare({ program, hook }: Manager, dependencies: object): Promise<[number, number]> {
  const side = (isHooked: boolean): Side => ({
    async before() {
      for (const folder of ["work", "~/.npm", "~/.cache", "~/.local", "~/.yarn"])
        rmSync(box.path(folder), { recursive: true, force: true })
      box.write({
        "work/package.json": { name: "work", dependencies },
        // The real API brings a package with a build script, over which pnpm 12 would fail the unhooked side.
        "work/pnpm-workspace.yaml": "strictDepBuilds: false\n",
        "work/.yarnrc.yml": "nodeLinker: node-modules\nenableScripts: false\n",
        ...(program === "yarn" && { "work/yarn.lock": "" }),
      })
      if (isHooked && hook) await must(box.ocp(["hook", hook], { cwd: "work" }))
    },
    run() {
      const env = isHooked && !hook ? { NODE_OPTIONS: `--require ${builtFile("hooks/register.cjs")}` } : {}
      return must(box.exec([program, "install"], { cwd: "work", env }))
    },
  })
  return (await race([side(false), side(true)], ROUNDS)) as [number, number]
}

/** Small packages of eight files, each direct one at the top of its own part of the graph. */
function publishLibraries(): void {
  for (let index = 0; index < ALL; index++) {
    const texts = [..."abcdefg"].map((name) => [`${name}.js`, `// ${name}${index}\n`.repeat(200)])
    const dependencies = libraries(DIRECT + 3 * index, 3)
    box.registry.publish({ name: `library-${index}`, dependencies, files: Object.fromEntries(texts) })
  }
}

function libraries(first: number, count: number): Record<string, string> {
  const indexes = Array.from({ length: count }, (_, offset) => first + offset).filter((index) => index < ALL)
  return Object.fromEntries(indexes.map((index) => [`library-${index}`, "^1.0.0"]))
}
