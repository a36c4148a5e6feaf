import { copyFileSync, renameSync, symlinkSync } from "node:fs"
import { expect, test } from "vitest"
import { pinnedProgram } from "../../conformance/programs.ts"
import { kilo, mimo, opencode2, supportedHosts } from "../../profiles/index.ts"
import { API, allRefused, guard, guardSource, readSecrets } from "../cli/support.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { plain, setUp } from "./support.ts"

const forMimo = (name) => plain(name).replace("args.filePath", "args.file_path")

test.for(supportedHosts)("on $name a guard holds whichever host it was written for", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const written = (name, api, source) => ({ name, devDependencies: { [api]: "*" }, files: { "index.js": source } })
  box.registry.publish(written("kilos", kilo.nativePlugin, plain("kilos")))
  box.registry.publish(written("mimos", mimo.nativePlugin, forMimo("mimos")))
  box.registry.publish(written("mislabelled", mimo.nativePlugin, plain("mislabelled")))
  box.registry.publish(guard("recent", "1.0.0", { engines: { opencode: profile.reference ? "^1" : ">=1.99.1 <2" } }))
  box.write({
    "kilofile.ts": guardSource("kilofile").replace(API, kilo.nativePlugin),
    "member/package.json": { name: "member", type: "module", main: "index.js" },
    "member/index.js": 'export * from "../shared/rules.js"',
    "shared/rules.js": plain("outside"),
    [`${host.folders.config}/plugins/copied.js`]: plain("copied"),
  })
  await host.install("kilos", "mimos", "mislabelled", "recent", "./kilofile.ts", "./member")

  const names = ["kilos", "mimos", "mislabelled", "recent", "kilofile", "copied", "outside"]
  const run = await readSecrets(host, names)
  expect(run.verdicts).toEqual(allRefused(names))
  expect(run.output).not.toMatch(/\[ocp\]|ocp\.warning/)
})

test("a plain file that was written for MiMo goes on working there", async () => {
  const { box, host } = await setUp(mimo)
  box.write({
    [`${host.folders.config}/plugins/keys.js`]: forMimo("keys"),
    [`${host.folders.config}/plugins/actors.js`]: `export default async () => ({ "tool.execute.before": async (input, output) => {
      if (input.tool === "actor") throw new Error("no " + output.args.operation.action)
    } })`,
    "keys.secret": "SECRET",
  })
  const script = [
    host.call("read", { filePath: box.path("keys.secret") }),
    host.call("task", { description: "d", prompt: "p", subagent_type: "general" }),
  ]
  const { results } = await host.run("go", { script })
  expect(results.map(({ output }) => output)).toEqual([
    expect.stringContaining("refused by keys"),
    expect.stringContaining("no run"),
  ])
})

test.for([kilo, mimo, opencode2])(
  "$name is known under any name and variable, starts in its dotfiles, and leaves text and empty files alone",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile)
    renameSync(host.folders.config, box.path("~/dotfiles"))
    symlinkSync(box.path("~/dotfiles"), host.folders.config)
    expect(await box.ocp(["setup", "--host", profile.id])).toMatchObject({ code: 0 })
    copyFileSync(await pinnedProgram(profile.id), box.path("~/opencode-cli"))
    box.link(profile.id, box.path("~/opencode-cli"))

    const texts = [`import { tool } from '${API}'`, 'require("zod")', 'from "./lib/view.tsx"']
    const plugins = "~/dotfiles/.opencode/plugins"
    box.write({
      [`${plugins}/guard.js`]: plain("dotted"),
      [`${plugins}/parked.ts`]: `import type { Plugin } from "${API}"\n// export const Parked: Plugin = async () => ({})`,
      [`${plugins}/common.js`]: 'exports.Guard = require("./lib/common.js")',
      [`${plugins}/lib/common.js`]: `require("${API}")\n${plain("common").replace("export const Guard", "module.exports")}`,
      [`${plugins}/blank.js`]: "",
      [`${plugins}/limits.ts`]: "export const LIMITS = { lines: 5 }\nexport type Limit = number",
      [`${plugins}/lib/view.tsx`]: `/** @jsxRuntime classic @jsx h */\nimport { z } from "zod"\nconst h = () => {}\nconst unused = () => <p>it's from "zod"</p>\nexport const args = { n: z.number() }`,
      [`${plugins}/help.ts`]: `#!/usr/bin/env bun
        import { tool } from '${API}'
        import { args } from "./lib/view.tsx"
        export const Help = async () => ({ tool: { help: tool({ description: \`${texts.join(" | ")}\`, args, execute: async () => "" }) } })`,
    })

    const stale = profile === kilo ? mimo : kilo
    const run = await readSecrets(host, ["dotted", "common"], {
      cwd: "~/dotfiles",
      env: { OPENCODE_COMPAT_HOST: stale.id },
    })
    expect(run.verdicts).toEqual(allRefused(["dotted", "common"]))
    expect(run.tools.help.description).toBe(texts.join(" | "))
    expect(run.output).not.toMatch(/\[ocp\]|ocp\.warning/)
    const doctor = await box.ocp(["doctor", "--host", profile.id, "--json"], { cwd: "~/dotfiles" })
    expect(JSON.parse(doctor.stdout)).toMatchObject({ verdict: "healthy" })
  },
)

test("a second copy of OCP's own plugin, from OpenCode's folder, runs no plugin file again", async () => {
  const { box, host } = await setUp(kilo)
  expect(await box.ocp(["setup", "--host", "opencode"])).toMatchObject({ code: 0 })
  box.write({
    ".opencode/plugins/count.js": 'export default async () => ({ "chat.message": async () => console.error("heard") })',
  })
  const run = await host.run("hi", { env: { KILO_CONFIG_DIR: box.path("~/.config/opencode") } })
  expect(run.output.match(/heard|\[ocp\].*/g)).toEqual(["heard"])
})

test.for(supportedHosts.filter(({ program }) => program.oldest))(
  "on the oldest release of $name, guards hold and tools answer, however they arrived",
  async (profile) => {
    const { box, host, list } = await setUp(profile)
    box.link(profile.id, await pinnedProgram(`${profile.id}@oldest`))
    expect((await host.exec(["--version"])).output).toContain(profile.program.oldest)
    box.registry.publish(guard("byhand", "1.0.0", { dependencies: {} }))
    box.registry.publish(guard("installed"))
    await host.install("installed")
    list("byhand", box.path("guard.ts"))
    box.write({ "guard.ts": guardSource("file") })

    const names = ["installed", "byhand", "file"]
    const run = await readSecrets(host, names)
    expect(run.verdicts).toEqual(allRefused(names))
    expect(Object.keys(run.tools)).toEqual(expect.arrayContaining(names.map((name) => `${name}_tool`)))
    expect(JSON.parse((await box.ocp(["doctor", "--host", profile.id, "--json"])).stdout).verdict).toBe("healthy")
  },
)
