import type { ModelRequest } from "../../chat.ts"
import type { Host } from "../../host.ts"

export interface Sighting {
  item: string
  key: string
  value: unknown
}

/** What the plugin's edits did to the requests that the model was sent, as further sightings of the edited items. */
export function listEffects(requests: ModelRequest[], host: Host): Sighting[] {
  const holding = (words: string): ModelRequest | undefined =>
    requests.findLast(({ body }) => JSON.stringify(body.messages).includes(words))
  const inScene = (scene: string): ModelRequest | undefined =>
    requests.findLast(
      ({ isAgent, text, headers }) =>
        isAgent && headers["x-model-request"] === "primary" && text.includes(`scene ${scene}`),
    )
  const results = (scene: string, at: number): string | undefined => inScene(scene)?.results[at]?.output.trim()

  const requestHooks = ["context", "compaction", "generate", "title"].flatMap((hook) => {
    const request = holding(`${hook.toUpperCase()}-MESSAGE`)
    return Object.entries({
      messages: Boolean(request),
      system: request?.system.includes(`${hook.toUpperCase()}-SYSTEM`),
      options: request?.body.temperature,
      ...(hook !== "title" && { tools: request && "glob" in request.tools }),
    }).map(([field, value]) => [`hook session.${hook} ${field}`, value] as const)
  })
  const kinds = (read: (request: ModelRequest) => unknown): unknown[] =>
    [...new Set(requests.map(read))].filter(Boolean).sort()
  const effects = {
    ...Object.fromEntries(requestHooks),
    "hook session.prompt prompt": inScene("edits")?.text.includes("PROMPT-EDITED"),
    "hook session.compaction result": holding("after the summary")?.text.includes("OWN-SUMMARY"),
    "hook session.title result": requests.some(
      ({ headers, text }) => headers["x-model-request"] === "title" && text.includes("scene summary"),
    ),
    "hook session.model.request headers": kinds(({ headers }) => headers["x-model-request"]),
    "hook session.model.request baseURL": Boolean(inScene("rerouted")),
    "hook session.http.request request": kinds(({ body }) => body.from_http_request),
    "hook tool.execute.before input": results("tools", 1),
    "hook tool.execute.before tool": results("renamed-call", 0),
    "hook tool.execute.after result": results("tools", 2),
    "hook shell.create.before env": results("shell", 0),
    "hook shell.create.before command": results("shell", 1)?.startsWith("rewritten"),
    "hook shell.create.before cwd": results("shell", 1)?.endsWith(host.box.path("sub")),
    "hook permission.evaluate message": results("shell", 2)?.includes("the hook says deny"),
    "hook permission.evaluate effect": results("shell", 3),
    "call session.instructions.entry.put": JSON.stringify(inScene("plain")?.body ?? "").includes("INSTRUCTION-ENTRY"),
    "call session.generate": holding("GENERATE-MESSAGE")?.text.includes("scene plain"),
    "call session.command": Boolean(holding("shout loudly")),
    "editor agent.update": holding("You are the SCOUT.")?.text.includes("look around"),
    "editor mcp.set": results("tools", 5),
    "editor reference.add": Boolean(holding("REFERENCE-NOTES")),
    "editor skill.add": JSON.stringify(inScene("plain")?.body ?? "").includes("How to juggle"),
    "editor tool.update": inScene("plain")?.tools.second?.description,
    "editor tool.remove": "gone" in (inScene("plain")?.tools ?? {}),
    "editor websearch.add": "websearch" in (inScene("plain")?.tools ?? {}),
  }
  return Object.entries(effects).map(([item, value]) => ({ item, key: "effect", value }))
}
