import { expect, test } from "vitest"
import { mimo, opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"

const waitingFor = (type) =>
  `export default async () => ({ event: async ({ event }) => void (event.type === "${type}") })`

test.for([
  { profile: mimo, type: "pty.exited", code: "differs:terminal-ends" },
  { profile: opencode2, type: "lsp.updated", code: "differs:lsp" },
])("on $profile.name a plugin that names $type is reported at one start, and doctor keeps it", async (each) => {
  const { box, host } = await hostInSandbox(each.profile)
  box.registry.publish({ name: "packaged", files: { "index.js": waitingFor(each.type) } })
  box.registry.publish({ name: "unaffected", files: { "index.js": waitingFor("session.idle") } })
  box.write({ ".opencode/plugins/loose.js": waitingFor(each.type) })
  await host.install("packaged", "unaffected")

  const { output } = await host.run("first")
  for (const name of ["packaged", "loose.js"])
    expect(output).toContain(`${name} on ${each.profile.name}: it may notice`)
  expect(output).not.toContain("unaffected")
  expect((await host.run("second")).output).not.toContain("may notice")

  const doctor = await box.ocp(["doctor", "--host", each.profile.id, "--json"])
  expect(doctor.code).toBe(0)
  expect(doctor.stdout.split(each.code)).toHaveLength(3)
})
