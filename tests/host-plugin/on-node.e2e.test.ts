// The desktop app of OpenCode 1.x runs plugins on Node, and is not on npm. These load OCP's own plugin as it does.

import { expect, test } from "vitest"
import { opencode } from "../../profiles/index.ts"
import { hostTree } from "../cli/support.ts"
import { setUp } from "./support.ts"

const counting = (mark) => `import { dependency } from "dependency"
export default async () => (console.log("${mark} runs", dependency), {})`

/** Imports all plugins at once, calls them in turn, then runs their `config` hooks. */
const LOADER = `const modules = await Promise.all(process.argv.slice(2).map((file) => import(file)))
const input = { directory: process.cwd(), client: { tui: { showToast: ({ body }) => console.log("toast:", body.message) } } }
const started = []
for (const { default: plugin } of modules) started.push(await (plugin.server ?? plugin)(input))
for (const hooks of started) await hooks.config?.({})`

test("on Node each plugin runs once, and a plugin of OCP's that knows no host says so", async () => {
  const { box, host, list } = await setUp(opencode)
  const tree = (name) => `${host.folders.cache}/packages/${name}@latest`
  const exportsOnly = { main: undefined, exports: "./index.js" }
  box.write({
    "../node_modules/dependency/package.json": { type: "module", main: "index.js" },
    "../node_modules/dependency/index.js": 'export const dependency = "whole"',
    "package.json": { type: "module" },
    "loader.mjs": LOADER,
    "desktop.cjs": 'process.versions.electron = "41.0.0"',
    ".opencode/plugins/file.js": counting("file"),
    ...hostTree(tree("late"), { name: "late", files: { "index.js": counting("late") } }),
    ...hostTree(tree("passed"), { name: "passed", ...exportsOnly, files: { "index.js": counting("passed") } }),
  })
  list("late", "passed")
  const loader = [
    "loader.mjs",
    `${host.folders.config}/.ocp/server.js`,
    `${tree("late")}/node_modules/late/index.js`,
    "./.opencode/plugins/file.js",
  ]

  const desktop = await box.exec(["node", "-r", "./desktop.cjs", ...loader], { env: { OPENCODE_CLIENT: "desktop" } })
  expect(desktop.output).toBe("late runs whole\nfile runs whole\npassed runs whole\n")

  const stranger = await box.exec(["node", ...loader])
  expect(stranger.stdout).toMatch(
    /^toast: .*not recognised.*OPENCODE_COMPAT_HOST.*\nlate runs whole\nfile runs whole\n$/,
  )
})
