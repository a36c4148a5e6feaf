// Plays real plugins on one host and prints the verdicts: npx tsx tests/plugins/try.ts mimo ocp [dcp kiro ...]
// The host may be `opencode2+service`, and the installer `host`, which leaves OCP out.
import { Sandbox } from "../../conformance/sandbox.ts"
import { play } from "../../conformance/scenario.ts"
import { profileOf } from "../../profiles/index.ts"
import { groups } from "./scenarios.ts"

const [mode, installer, ...names] = process.argv.slice(2)
const [id, service] = mode.split("+")

for (const group of names.length ? [names.map((name) => groups.flat().find(({ id }) => id.includes(name)))] : groups) {
  const box = await Sandbox.open()
  try {
    const host = await box.host(profileOf(id), { service: service === "service" })
    for (const { id, failure } of await play(host, group, installer)) console.log(id, failure ?? "ok")
  } finally {
    await box.close()
  }
}
