import type { Fields } from "../../../runtime/util/plain.ts"

/** A catalog in the form of models.dev. Each host ships another day's, so the tour gives them all this one. */
export function createCatalog(api: string): Fields {
  const model = (id: string, context: number): Fields => ({
    id,
    name: `The ${id} model`,
    family: "tour",
    attachment: true,
    reasoning: false,
    temperature: true,
    tool_call: true,
    release_date: "2026-01-02",
    modalities: { input: ["text", "image"], output: ["text"] },
    cost: { input: 1, output: 2, cache_read: 0.5, cache_write: 1.5 },
    limit: { context, output: 8000 },
  })
  const provider = (id: string, variable: string): [string, Fields] => {
    const models = { big: model("big", 400_000), small: model("small", 50_000), old: model("old", 9000) }
    return [id, { id, name: id.toUpperCase(), env: [variable], npm: "@ai-sdk/openai-compatible", api, models }]
  }
  return Object.fromEntries([
    provider("cat-on", "TOUR_VARIABLE"),
    provider("cat-gone", "TOUR_VARIABLE"),
    provider("cat-off", "TOUR_UNSET"),
  ])
}
