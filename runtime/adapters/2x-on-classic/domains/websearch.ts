import type { Hooks } from "@opencode-ai/plugin"
import { sample } from "es-toolkit/array"
import type { Context, Editor } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"
import { createTaggedError } from "../shapes/errors.ts"

type Provider = Parameters<Editor<"websearch">["add"]>[0]
type Domain = Pick<Context["websearch"], "providers" | "query">

/** A classic host hides any tool named `websearch` unless its own search is on. */
const TOOL = "web_search"

/** The search providers that the project's plugins add, and the tool through which the model uses them. */
export interface WebSearch {
  domain: Domain
  hooks(): Promise<Hooks>
}

export function createWebSearch(adapter: AdapterContext): WebSearch {
  const { registry, located, plugin } = adapter

  function replay(): { providers: Map<string, Provider>; chosen?: string | false } {
    const state: ReturnType<typeof replay> = { providers: new Map() }
    adapter.replayAll("websearch", {
      add: (provider) => void state.providers.set(provider.id, provider),
      default: { get: () => state.chosen, set: (chosen) => void Object.assign(state, { chosen }) },
    })
    return state
  }

  async function search(query: string, providerID?: string, signal = new AbortController().signal) {
    const { providers, chosen } = replay()
    const id =
      providerID ?? (chosen === "random" ? sample([...providers.keys()]) : (chosen ?? [...providers.keys()].at(-1)))
    if (id === false) throw createTaggedError("WebSearch.Disabled", "Web search is switched off.")
    if (!id) throw createTaggedError("WebSearch.ProviderRequired", "No plugin has added a search provider.")
    const provider = providers.get(id)
    if (!provider)
      throw createTaggedError("WebSearch.ProviderNotFound", `There is no ${id} search provider.`, { providerID: id })
    return { providerID: id, results: await provider.execute({ query }, { signal }) }
  }

  async function hooks(): Promise<Hooks> {
    if (!registry.has("websearch")) return {}
    const { providers, chosen } = replay()
    if (!providers.size || chosen === false) return {}
    const schema = { type: "object", properties: { query: { type: "string" } }, required: ["query"] }
    const { args, parse } = await (await import("../hooks/tool-schema.ts")).toToolInput(TOOL, schema, plugin)
    const tool: NonNullable<Hooks["tool"]>[string] = {
      description: "Searches the web, and returns the address, title and an extract of each page that it finds.",
      args,
      async execute(input, { ask, abort }) {
        const query = String((await parse(input)).query)
        await ask({ permission: "websearch", patterns: [query], always: ["*"], metadata: { query } })
        const { results } = await search(query, undefined, abort)
        const pages = results.map(({ url, title, content }) => [title, url, content].filter(Boolean).join("\n"))
        return pages.join("\n\n") || "Nothing was found."
      },
    }
    return { tool: { [TOOL]: tool } }
  }

  return {
    hooks,
    domain: {
      providers: async () => located([...replay().providers.values()].map(({ id, name }) => ({ id, name }))),
      query: async ({ query, providerID }) => located(await search(query, providerID)),
    },
  }
}
