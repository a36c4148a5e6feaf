// Two requests cannot be edited inside the AI SDK, so they are edited on their way through `fetch`.

import { shared } from "../process/shared-state.ts"
import { interceptCalls } from "../process/wrap.ts"
import { type Fields, fields } from "../util/plain.ts"

/** `original` is the body before any plugin's editor. */
type BodyEditor = (body: Fields, original: Fields) => Promise<Fields>

/** How a text in each of them begins, as JSON. */
const OPENINGS = [
  // Kilo's project memory. Its prompt is a plain string, which the SDK has copied before an integration sees it.
  '"```kilo-memory-evidence',
  // The judge of MiMo's `/goal`. It uses `generateObject`, which calls no integration.
  '"You are evaluating a stop-condition hook',
]

/** An editor takes the place of the one that had its key when the project was last opened. A throw stops the request. */
export function editRequestBodies(key: string, editor: BodyEditor): void {
  shared("classic.body-editors.1", interceptFetch).set(key, editor)
}

function interceptFetch(): Map<string, BodyEditor> {
  const editors = new Map<string, BodyEditor>()
  async function edit(json: string): Promise<string> {
    const original = fields(JSON.parse(json))
    let body = original
    for (const editor of editors.values()) body = await editor(body, original)
    return JSON.stringify(body)
  }
  interceptCalls("fetch", (args, send) => {
    const [input, init] = args as Parameters<typeof fetch>
    const json = init?.body
    const isDue = typeof json === "string" && json[0] === "{" && OPENINGS.some((opening) => json.includes(opening))
    return isDue ? edit(json).then((body) => send([input, { ...init, body }])) : send(args)
  })
  return editors
}
