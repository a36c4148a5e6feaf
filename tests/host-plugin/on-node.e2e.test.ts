// The desktop app of OpenCode 1.x runs plugins on Node.

import { expect, test } from "vitest"
import { opencode } from "../../profiles/index.ts"
import { guard, guardSource, hostTree } from "../cli/support.ts"
import { newerNode } from "../managers/support.ts"
import { useDesktopServer } from "./desktop.ts"
import { plain, setUp } from "./support.ts"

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

const FOR_2X = `import { Plugin } from "@opencode/plugin"
export default Plugin.define({ id: "modern", setup: ({ tool }) => tool.hook("execute.before", ({ input }) => {
  if (input.path?.endsWith("modern.secret")) throw new Error("refused by modern")
}) })`

// The server needs `node:sqlite`, so it is tested where there is a Node 24, as in CI.
test.for(newerNode ? [newerNode] : [])(
  "in OpenCode's own server on Node, each guard holds and starts once",
  async (node) => {
    const { box, host, list } = await setUp(opencode)
    const counted = (name, source = guardSource(name)) =>
      `import { appendFileSync } from "node:fs"\n${source}`.replace(
        /=> \(\{/,
        `=> (appendFileSync("started", "${name} "), {`,
      )
    for (const name of ["installed", "byhand"])
      box.registry.publish(guard(name, "1.0.0", { dependencies: {}, files: { "index.js": counted(name) } }))
    box.registry.publish({ name: "modern", dependencies: { "@opencode/plugin": "^2" }, files: { "index.js": FOR_2X } })
    await host.install("installed", "modern")
    const files = { "index.js": counted("late", plain("late")) }
    box.write({
      ...hostTree(`${host.folders.cache}/packages/late@latest`, { name: "late", files }),
      [`${host.folders.config}/plugins/file.js`]: counted("file", plain("file")),
      [`${host.folders.config}/plugins/typed.ts`]: counted(
        "typed",
        plain("typed").replace("(file)", "(file?: string)"),
      ),
      [`${host.folders.config}/plugins/empty.js`]: "// export const Later = async () => ({})",
      "listed.mjs": counted("listed", plain("listed")),
    })
    list("byhand", "late", box.path("listed.mjs"))
    const names = ["byhand", "file", "installed", "late", "listed", "typed"]
    const script = [...names, "modern"].map((name) => host.call("read", { filePath: box.path(`${name}.secret`) }))
    await useDesktopServer(box, node)

    const server = await host.serve()
    await server.prompt("read them", { script })

    const { results } = box.model.requests.findLast(({ isAgent }) => isAgent)
    expect(results.map(({ output }) => /refused by (\w+)/.exec(output)?.[1] ?? output)).toEqual([...names, "modern"])
    expect(box.read("started").trim().split(" ").sort()).toEqual(names)
    expect(server.command.output + host.log()).not.toMatch(/\[ocp\]|Bun is not defined/)
    expect(await box.ocp(["doctor", "--host", opencode.id])).toMatchObject({ code: 0 })
  },
)
