// Two requests cannot be edited inside the AI SDK, so they are edited on their way through `fetch`.

import { shared } from "../process/shared-state.ts"
import { interceptCalls } from "../process/wrap.ts"
import { type Fields, fields } from "../util/plain.ts"
import { hasUsedHttp } from "./model-requests.ts"

/** `original` is the body before any plugin's editor. */
type BodyEditor = (body: Fields, original: Fields) => Promise<Fields>

/** How a text in each of them begins, as JSON. */
const OPENINGS = [
  // Kilo's project memory. Its prompt is a plain string, which the SDK has copied before an integration sees it.
  '"```kilo-memory-evidence',
  // The judge of MiMo's `/goal`. It uses `generateObject`, which calls no integration.
  '"You are evaluating a stop-condition hook',
]

interface Bodies {
  editors: Map<string, BodyEditor>
  hasSeenJson: boolean
}

const getBodies = (): Bodies => shared("classic.body-editors.1", interceptFetch)

/** An editor takes the place of the one that had its key when the project was last opened. A throw stops the request. */
export function editRequestBodies(key: string, editor: BodyEditor): void {
  getBodies().editors.set(key, editor)
}

/** Whether providers send their requests over HTTP, and yet none has come by. Those two would not either. */
export function isFetchBypassed(): boolean {
  return hasUsedHttp() && !getBodies().hasSeenJson
}

function interceptFetch(): Bodies {
  const bodies: Bodies = { editors: new Map(), hasSeenJson: false }
  async function edit(json: string): Promise<string> {
    const original = fields(JSON.parse(json))
    let body = original
    for (const editor of bodies.editors.values()) body = await editor(body, original)
    return JSON.stringify(body)
  }
  interceptCalls("fetch", (args, send) => {
    const [input, init] = args as Parameters<typeof fetch>
    const json = init?.body
    if (typeof json !== "string" || json[0] !== "{") return send(args)
    bodies.hasSeenJson = true
    const isDue = OPENINGS.some((opening) => json.includes(opening))
    return isDue ? edit(json).then((body) => send([input, { ...init, body }])) : send(args)
  })
  return bodies
}
