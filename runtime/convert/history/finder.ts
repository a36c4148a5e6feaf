/** How many items a lookup may skip before it counts as out of order. */
const LOOKAHEAD = 8

/** Finds an item's position by id, or -1. Ids mostly come in order, so the index is built only once they do not. */
export function createFinder(items: { id: string }[]): (id: string | undefined) => number {
  let positions: Map<string, number> | undefined
  let last = -1
  return (id) => {
    if (!id) return -1
    let position = last + 1
    while (position <= last + LOOKAHEAD && items[position]?.id !== id) position++
    if (position > last + LOOKAHEAD) {
      positions ??= new Map(items.map((item, position) => [item.id, position]))
      position = positions.get(id) ?? -1
    }
    if (position >= 0) last = position
    return position
  }
}
