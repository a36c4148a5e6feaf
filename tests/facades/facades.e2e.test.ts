import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { STOCK_DATE } from "../../conformance/packages.ts"
import { cached } from "../../conformance/places.ts"
import { buildFacadeFiles, FACADES, readAssets } from "../../loader/package/assets.ts"
import { kilo } from "../../profiles/index.ts"
import { hostInSandbox, sandbox } from "../support/sandbox.ts"

const PACKAGES = ["@opencode-ai/plugin", "@opencode-ai/sdk"]

function installFacades(box, names = PACKAGES) {
  for (const name of names) {
    const files = Object.entries(buildFacadeFiles(readAssets("dist/kit"), name))
    box.write(Object.fromEntries(files.map(([file, text]) => [`node_modules/${name}/${file}`, text])))
  }
}

test("every subpath of the real packages links, and has the same exports", async () => {
  const box = await sandbox()
  installFacades(box)
  const specifiers = PACKAGES.flatMap((name) =>
    Object.keys(JSON.parse(readFileSync(`node_modules/${name}/package.json`, "utf8")).exports).map(
      (subpath) => name + subpath.slice(1),
    ),
  )
  // Hosts supply the terminal library to TUI plugins; here a hook stands in for it on both sides.
  const names =
    "createBindingLookup, stringifyKeySequence, stringifyKeyStroke, formatCommandBindings, formatKeySequence"
  const hook = `export const resolve = (s, c, next) => s.startsWith("@opentui/") ? { url: "data:text/javascript,export let ${names}", shortCircuit: true } : next(s, c)`
  const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)})
    for (const each of ${JSON.stringify(specifiers)}) console.log(each, Object.keys(await import(each)).join())`
  const exportsIn = (cwd) => box.exec(["node", "--input-type=module", "-e", script], { cwd })

  const [real, ours] = [await exportsIn(process.cwd()), await exportsIn(".")]
  expect(real.stdout.trim().split("\n")).toHaveLength(15)
  expect(ours.stdout).toBe(real.stdout)
})

test("the facade of @opencode/plugin has every name that the real package exports", async () => {
  const box = await sandbox()
  const spec = `@opencode/plugin@${FACADES["@opencode/plugin"].version}`
  const installed = await cached(`install ${STOCK_DATE} ${spec}`, async (folder) =>
    execFileSync("npm", [
      "install",
      spec,
      "--prefix",
      folder,
      "--before",
      STOCK_DATE,
      "--ignore-scripts",
      "--no-audit",
      "--loglevel=error",
    ]),
  )
  installFacades(box, ["@opencode/plugin"])
  const script = `for (const each of ["@opencode/plugin", "@opencode/plugin/effect"])
    for (const name of Object.keys(await import(each))) console.log(each, name)`
  const listExports = (cwd) => box.exec(["node", "--input-type=module", "-e", script], { cwd })

  const [real, ours] = [await listExports(installed), await listExports(".")]
  expect(real.stdout, real.stderr).toContain("@opencode/plugin/effect Plugin\n")
  expect(ours.stdout, ours.stderr).toBe(real.stdout)
})

test("on a fork, the SDK starts that fork and reaches the project that it names", async () => {
  const { box } = await hostInSandbox(kilo)
  installFacades(box)
  box.write({
    "other/.keep": "",
    "use.mjs": `import { createOpencodeClient, createOpencodeServer } from "@opencode-ai/sdk"
      const server = await createOpencodeServer({ port: 0, timeout: 100_000, config: { username: "from-the-sdk" } })
      const client = createOpencodeClient({ baseUrl: server.url, directory: ${JSON.stringify(box.path("other"))} })
      console.log((await client.session.create()).data.directory, (await client.config.get()).data.username)
      server.close()
      process.exit()`,
  })
  const { stdout } = await box.exec(["node", "use.mjs"], { env: { OPENCODE_COMPAT_HOST: "kilo" } })
  expect(stdout).toBe(`${box.path("other")} from-the-sdk\n`)
})
