// Keeps what the plugin observes, as sightings of the inventory's items.

export const sightings = []

/** The scene that each session belongs to. A subagent's session belongs to "child". */
export const scenes = new Map()

const counts = new Map()

export function see(item, key, value) {
  sightings.push({ item, key, value: JSON.parse(JSON.stringify(value, toPlain) ?? "null") })
}

/** Names the nth time that something happens in a session, such as `tools/2`. */
export function nextKey(what, sessionID, detail = "") {
  const occasion = `${sessionID ? (scenes.get(sessionID) ?? "child") : "project"}/${detail}`
  counts.set(what + occasion, (counts.get(what + occasion) ?? 0) + 1)
  return occasion + counts.get(what + occasion)
}

/** Records what a function gives, or that it fails. `view` picks the part that does not depend on the host's own lists. */
export async function attempt(item, key, action, view = (value) => value) {
  try {
    const value = await action()
    see(item, key, { failed: false, value: view(value) })
    return value
  } catch (error) {
    see(item, key, { failed: true, tag: error?._tag ?? error?.type })
    see("failure", `${item} ${key}`, String(error?.message))
  }
}

/** The same for a method of the context, which is named by its path. */
export function createCaller(ctx) {
  return (path, key, input, view) => {
    const method = () => path.split(".").reduce((holder, name) => holder[name], ctx)
    return attempt(`call ${path}`, key, () => method()(...(input === undefined ? [] : [input].flat())), view)
  }
}

/** An editor whose methods record their results. `holder` is the editor's path, such as `model` or `model.default`. */
export function createEditorCaller(holder, editor) {
  return (path, args, view = (value) => value) => {
    try {
      const method = path.split(".").reduce((each, name) => each[name], editor)
      const result = method(...args)
      // The types say that the others return nothing.
      const isReading = /(list|get)$/.test(path)
      see(`editor ${holder}.${path}`, "result", { failed: false, value: isReading ? view(result) : undefined })
    } catch (error) {
      see(`editor ${holder}.${path}`, "result", { failed: String(error?.message) })
    }
  }
}

function toPlain(_key, value) {
  if (typeof value === "function") return "function"
  if (value instanceof Map) return Object.fromEntries(value)
  if (value instanceof Error) return { message: value.message, _tag: value._tag }
  if (value instanceof AbortSignal) return { aborted: value.aborted }
  if (value instanceof Request) return { url: value.url, method: value.method, type: value.headers.get("content-type") }
  if (value instanceof Response) return { status: value.status, type: value.headers.get("content-type") }
  return value
}
