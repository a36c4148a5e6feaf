import { fields } from "../../../util/plain.ts"
import { type Lens, type Naming, plain } from "../shapes/lens.ts"

/** For a list of the host's that a plugin only reads. What is carried takes the place of what has its reserved name. */
export function withoutNamesakes(naming: Naming, carried: Set<string>, lens: Lens): Lens {
  const nameOf = (item: unknown): string =>
    String(typeof item === "string" ? item : (fields(item).name ?? fields(item).id))
  return (items) => {
    if (!Array.isArray(items)) return lens(items)
    const names = new Set(items.map(nameOf))
    const isReplaced = (name: string): boolean =>
      carried.has(name) && naming.show(name) === name && names.has(naming.store(name)[0] ?? "")
    return plain(lens(items.filter((item) => !isReplaced(nameOf(item)))).shown)
  }
}
