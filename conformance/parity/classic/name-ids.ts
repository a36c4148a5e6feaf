import { type Fields, isRecord, text } from "../../../runtime/util/plain.ts"

/** In the name of the session that runs on the second engine of OpenCode 1.x, which never shows its messages whole. */
export const SECOND_ENGINE = "second-engine"

/**
 * Names each session, message, part and request by its owner and its place there, as in `greeting/assistant2/text1`.
 * `given` has the names of the sessions that the tour opened.
 */
export function nameIds(values: unknown[], given: Map<string, string>): Map<string, string> {
  const names = new Map(given)
  const counts = new Map<string, number>()
  const things = values.flatMap(listThings)

  function nameEach(owner: string, findKind: (thing: Fields) => unknown): void {
    for (const thing of things) {
      const [id, home, kind] = [String(thing.id), names.get(String(thing[owner])), text(findKind(thing))]
      if (names.has(id) || !home || !kind || home.includes(SECOND_ENGINE)) continue
      const count = (counts.get(`${home}/${kind}`) ?? 0) + 1
      counts.set(`${home}/${kind}`, count)
      names.set(id, `${home}/${kind}${count}`)
    }
  }
  nameEach("parentID", ({ role }) => !role && "child")
  nameEach(
    "sessionID",
    ({ role, permission, questions }) => role ?? (questions ? "question" : permission && "permission"),
  )
  nameEach("messageID", ({ type }) => type)
  // The call of a command that the user typed has an id of the host's.
  for (const { id, callID } of things) {
    const part = names.get(String(id))
    if (part && typeof callID === "string" && !callID.startsWith("call_")) names.set(callID, `${part}/call`)
  }
  return names
}

function listThings(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.flatMap(listThings)
  if (!isRecord(value)) return []
  return [...(text(value.id) ? [value] : []), ...Object.values(value).flatMap(listThings)]
}
