// Holds conversations with published plugins on one host, and prints the verdicts:
//   npx tsx tests/plugins/try.ts mimo ocp [dcp oh-my-opencode@:hashline ...]
// The installer `host` leaves OCP out. A word picks plugins by a part of their spec, and after a colon conversations.
// With OCP_KEEP_SANDBOX=1, the sandbox holds all that the model was sent, in requests.json.
import { Sandbox } from "../../conformance/sandbox.ts"
import { profileOf } from "../../profiles/index.ts"
import { converse } from "./conversation.ts"
import { groups } from "./groups.ts"

const [id, installer, ...words] = process.argv.slice(2)
const picks = (words.length ? words : [""]).map((word) => word.split(":"))

for (const group of groups) {
  const plugins = group.flatMap((plugin) => {
    const names = picks.filter(([part]) => plugin.spec.includes(part)).map(([, name = ""]) => name)
    const chosen = Object.entries(plugin.conversations).filter(([name]) => names.some((part) => name.includes(part)))
    return names.length ? { ...plugin, conversations: Object.fromEntries(chosen) } : []
  })
  if (!plugins.length) continue
  await Sandbox.use(async (box) => {
    const start = Date.now()
    await converse(await box.host(profileOf(id), { service: true }), plugins, installer, ({ id, failure }) => {
      console.log(`${Math.round((Date.now() - start) / 1000)} s`, id, failure ? `FAILS: ${failure}` : "passes")
      box.write({ "../requests.json": JSON.stringify(box.model.requests) })
    })
  })
}
