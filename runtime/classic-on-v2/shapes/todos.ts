import { list } from "../../plain.ts"
import { PRIORITY } from "../../tracker-words.ts"
import type { Fields } from "../../v2/context.ts"

/** The list that a `todowrite` call set. The host's items have no id or priority. */
export function classicTodos(input: Fields): Fields[] {
  return list(input.todos).map((todo, index) => ({ id: String(index + 1), priority: PRIORITY, ...todo }))
}
