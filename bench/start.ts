// What OCP does to the start of a real host.

import { rmSync } from "node:fs"
import type { Host } from "../conformance/host.ts"
import { Sandbox } from "../conformance/sandbox.ts"
import { mimo, opencode, supportedHosts } from "../profiles/index.ts"
import type { HostProfile } from "../profiles/types.ts"
import { median, race, row } from "./measure.ts"
import { must, REAL_PLUGINS, seconds } from "./support.ts"

const [pty = ""] = REAL_PLUGINS
const ten = REAL_PLUGINS.slice(0, 10)
const answer = (host: Host) => () => must(host.run("hi"))

/** Two sandboxes with the same host: one bare with `specs` listed, and one for OCP. */
async function pair(
  profile: HostProfile,
  specs: string[],
  use: (bare: Host, adapted: Host) => Promise<void>,
): Promise<void> {
  const boxes = [await Sandbox.open(), await Sandbox.open()] as const
  for (const box of boxes) await box.registry.stock(...specs)
  await use(await boxes[0].host(profile, { config: { plugin: specs } }), await boxes[1].host(profile))
  for (const box of boxes) await box.close()
}

for (const profile of [opencode, mimo]) {
  await pair(profile, [pty], async (bare, adapted) => {
    const cold =
      ({ box }: Host) =>
      () =>
        ["~/.cache", "~/.npm"].map((folder) => rmSync(box.path(folder), { recursive: true, force: true }))
    const withOcp = () => adapted.install(pty).then(answer(adapted))
    const [theirs = 0, ours = 0] = await race(
      [
        { before: cold(bare), run: answer(bare) },
        { before: cold(adapted), run: withOcp },
      ],
      3,
    )
    row(
      `Empty cache to first answer on ${profile.name}, against the bare host`,
      ours / theirs,
      "x",
      { atMost: 1 },
      `${seconds(ours)}, bare ${seconds(theirs)}`,
    )
  })
  await pair(profile, ten, async (bare, adapted) => {
    await adapted.install(...ten)
    const [theirs = 0, ours = 0] = await race([{ run: answer(bare) }, { run: answer(adapted) }], 9)
    row(
      `A run of ${profile.name} with ten plugins, against the bare host`,
      ours / theirs,
      "x",
      { atMost: 1 },
      `${seconds(ours)}, bare ${seconds(theirs)}`,
    )
  })
}

// The host plugin's share is far below the noise of a whole start, so a plugin inside the host loads and times it.
for (const profile of supportedHosts) {
  const box = await Sandbox.open()
  const host = await box.host(profile)
  await box.registry.stock(...ten)
  await host.install(...ten)
  box.write({
    [`${host.folders.config}/timer/index.js`]: `import { appendFileSync, readFileSync } from "node:fs"
      const folder = new URL("../.ocp/", import.meta.url)
      // The host plugin would otherwise take this file for a plugin to adapt.
      ;(globalThis[Symbol.for("ocp.entered")] ??= new Set()).add(import.meta.dirname)
      async function time(run) {
        const start = performance.now()
        const { exports } = JSON.parse(readFileSync(new URL("package.json", folder)))
        await run((await import(new URL(exports["."], folder).href)).default)
        appendFileSync(${JSON.stringify(box.path("times"))}, performance.now() - start + "\\n")
        return {}
      }
      export default {
        id: "timer",
        server: (input) => time(async (ocp) => (await ocp.server(input)).config({})),
        setup: async (context) => void (context.app && (await time((ocp) => ocp.setup(context)))),
      }`,
  })
  host.configure({ plugin: ["./timer", ...ten] })
  for (let round = 0; round < 5; round++) await answer(host)()
  const times = (box.read("times") ?? "").trim().split("\n").map(Number)
  row(`Time of OCP's own plugin in a start of ${profile.name}, with ten plugins`, median(times), " ms", { atMost: 20 })
  await box.close()
}
