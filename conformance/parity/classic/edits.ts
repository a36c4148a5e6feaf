import { fields, list } from "../../../runtime/util/plain.ts"
import { fillContext, type Stop } from "./conversations.ts"
import type { Guide } from "./guide.ts"

/** By hook and path in its output: the recorder's edit. `$` stands for a mark that names the edit. */
const EDITS: Record<string, Record<string, unknown>> = {
  "chat.message": { "message.system": "$", "parts.0.text+": " $" },
  "chat.params": { temperature: 0.3171, topP: 0.3272, topK: 337373, maxOutputTokens: 3474, "options.user": "$" },
  "chat.headers": { "headers.x-tour": "$" },
  "command.execute.before": { "parts.0.text+": " $" },
  "tool.execute.before": { "args.command+": " $" },
  "shell.env": { "env.TOUR": "$" },
  "tool.execute.after": { title: "$", "output+": "$", "metadata.tour": "$" },
  "tool.definition": { "description+": " $" },
  "experimental.chat.messages.transform": { "messages.0.parts.0.text+": " $" },
  "experimental.chat.system.transform": { "system+": "$" },
  "experimental.text.complete": { "text+": " $" },
  "experimental.session.compacting": { "context+": "$" },
}

/** Edits that hide the effect of the ones above. */
const LATER_EDITS = {
  "experimental.session.compacting": { prompt: "$" },
  "experimental.compaction.autocontinue": { enabled: false },
}

export const EDITING: Record<string, Stop> = {
  edits: (guide) =>
    tryEdits(guide, "edits", EDITS, async (session) => {
      const { host, user } = guide
      host.box.model.script("with edits", [host.call("bash", { command: "echo $TOUR" }), "Edited."])
      await user.command(session, "greet", "edits")
      await user.compact(session)
    }),
  async "small-model"(guide) {
    const hook = "experimental.provider.small_model"
    const { data } = await guide.call({ client: "client", name: "config.providers" }, {})
    const mock = list(fields(data).providers).find(({ id }) => id === "mock")
    const { requests } = guide.host.box.model
    const first = requests.length
    await guide.order({ edits: { [hook]: { model: fields(mock?.models)["gpt-5"] } } })
    await guide.sayUntitled("small-model").finally(() => guide.order({ edits: {} }))
    const title = requests.slice(first).find(({ isAgent }) => !isAgent)
    guide.sightings.push([`hook ${hook} output.model`, "effect", title?.body.model])
  },
  "later-edits": (guide) =>
    tryEdits(guide, "later-edits", LATER_EDITS, (session) =>
      guide.say(session, "Play later edits", [fillContext(guide.host)]),
    ),
}

/** Notes for each edit whether it reached the model, and whether the session keeps it. */
async function tryEdits(guide: Guide, name: string, wanted: typeof EDITS, talk: (session: string) => Promise<unknown>) {
  const all = Object.entries(wanted).flatMap(([hook, paths]) =>
    Object.entries(paths).map(([path, template]) => {
      const field = path.split(/[.+]/)[0]
      const mark = typeof template === "string" ? `EDITED-${hook}-${field}-` : String(template)
      return { hook, path, field, mark, value: typeof template === "string" ? template.replace("$", mark) : template }
    }),
  )
  const edits: typeof EDITS = {}
  for (const { hook, path, value } of all) edits[hook] = { ...edits[hook], [path]: value }

  const { requests } = guide.host.box.model
  const first = requests.length
  const session = await guide.open(name)
  await guide.order({ edits })
  await talk(session).finally(() => guide.order({ edits: {} }))

  const sent = JSON.stringify(requests.slice(first).map(({ body, headers }) => [body, headers]))
  const kept = JSON.stringify(
    await guide.call({ client: "client", name: "session.messages" }, { path: { id: session } }),
  )
  for (const { hook, field, mark, value } of all) {
    // A number may turn up in a time or a port, so it counts only as a whole value.
    const isIn = (text: string): boolean =>
      typeof value === "number" ? new RegExp(`:${mark}[,}]`).test(text) : text.includes(mark)
    const wentOn = !requests.at(-1)?.text.includes("EDITED-experimental.session.compacting-prompt")
    const effect = typeof value === "boolean" ? { wentOn } : { sent: isIn(sent), kept: isIn(kept) }
    guide.sightings.push([`hook ${hook} output.${field}`, "effect", effect])
  }
}
