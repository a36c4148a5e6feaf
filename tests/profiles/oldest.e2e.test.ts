import { expect, test } from "vitest"
import { opencode } from "../../profiles/index.ts"
import { publishPlugin } from "../2x-on-classic/support.ts"
import { atOldest, hostInSandbox } from "../support/sandbox.ts"

const PLUGIN = `import { writeFileSync } from "node:fs"
  export default { id: "careful", async setup(ctx) {
    await ctx.tool.transform((tools) => tools.add({
      name: "deploy",
      description: "Deploys",
      input: { type: "object", properties: { to: { type: "string", description: "THE STAGE" } } },
      async execute({ to }, { sessionID }) {
        await ctx.permission.assert({ sessionID, action: "release", resources: [to] })
        return { content: "deployed to " + to }
      },
    }))
    return () => writeFileSync(process.env.HOME + "/cleaned", "yes")
  } }`

test("on the oldest OpenCode 1.x, a 2.x plugin's permission request obeys the rules, and its cleanup runs", async () => {
  const config = { permission: { release: { "*": "allow", live: "deny" } } }
  const { box, host } = await hostInSandbox(atOldest(opencode), { config })
  publishPlugin(box, "careful", PLUGIN)
  await host.install("careful")

  const run = await host.run("ship it", { script: ["test", "live"].map((to) => ({ tool: "deploy", args: { to } })) })

  expect.soft(run.results[0].output).toBe("deployed to test")
  expect.soft(run.results[1].output).toContain("Permission denied: release")
  expect.soft(run.tools.deploy.parameters).toMatchObject({ properties: { to: { description: "THE STAGE" } } })
  expect.soft(run.tools.deploy.parameters.required ?? []).toEqual([])
  expect.soft(box.read("~/cleaned")).toBe("yes")
})
