import { pathToFileURL } from "node:url"
import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { PUPPET_MODEL, puppeteer } from "./puppet.ts"

const PROVIDERS = ["file", "packaged", "hooked"]

/** Its models give, as their id, the folders in which the provider was made and in which a command now runs. */
const WHERE = `import { execSync } from "node:child_process"
${PUPPET_MODEL}
export function createWhere(options) {
  const madeIn = process.cwd()
  const now = () => puppetModel([madeIn, String(execSync("pwd -P")).trim()].join(), options)
  return { languageModel: () => ({ ...now(), doStream: (request) => Bun.sleep(5).then(() => now().doStream(request)) }) }
}`

const HOOKED = `import { define } from "@opencode-ai/plugin/v2/promise"
import { createWhere } from "./where.js"
export default define({
  id: "hooked",
  setup: (ctx) => ctx.aisdk.sdk((event) => {
    if (event.model.providerID === "hooked") event.sdk = createWhere(event.options)
  }),
})`

test("on the 2.x service a provider works in the project that asks it", async () => {
  const { box, host } = await hostInSandbox(opencode2, { service: true })
  const puppet = await puppeteer(box)
  box.registry.publish({ name: "packaged", files: { "index.js": WHERE } })
  box.registry.publish({ name: "hooked", files: { "index.js": HOOKED, "where.js": WHERE } })
  box.write({ "~/where.mjs": WHERE, "~/one/.keep": "", "~/two/.keep": "" })
  const npmOf = (id) => (id === "file" ? pathToFileURL(box.path("~/where.mjs")).href : id)
  host.configure({ provider: Object.fromEntries(PROVIDERS.map((id) => [id, puppet.provider(npmOf(id), "m")])) })
  await host.install("hooked")

  for (const cwd of [box.path("~/one"), box.path("~/two")]) {
    for (const id of PROVIDERS) {
      const prompt = `ask ${id} in ${cwd}`
      puppet.script(prompt, ["answered"])
      await host.run(prompt, { cwd, args: ["--model", `${id}/m`] })
      expect(puppet.requests(prompt)[0]?.modelId, id).toBe([cwd, cwd].join())
    }
  }
})
