import { overwrite, refill, sameMembers } from "../../../util/in-place.ts"
import { type Fields, isRecord } from "../../../util/plain.ts"

/** A value of the host as a plugin sees it, and the way back. Making one changes nothing. */
export interface View<T = unknown> {
  shown: T
  /**
   * The host's form of what the plugin left. Edits to `shown` itself are written into the host's object, as they
   * would have been without a view; anything else that the plugin put in its place is copied.
   */
  back(edited: unknown): unknown
}

/** A lens takes any value and passes what it does not recognise. `lens(undefined).back` translates a new value. */
export type Lens = (value: unknown) => View

/** Names in one direction, and in the other, where one name can stand for several. */
export interface Naming {
  show(hostName: string): string
  store(name: string): string[]
}

export function plain(value: unknown): View {
  return { shown: value, back: unchanged }
}

const unchanged = (edited: unknown): unknown => edited

/** A string that is a name. */
export function name(naming: Naming): Lens {
  return (value) => {
    const shown = typeof value === "string" ? naming.show(value) : value
    return {
      shown,
      back: (edited) => (edited === shown ? value : typeof edited === "string" ? naming.store(edited)[0] : edited),
    }
  }
}

/** A string that shows as another. One that the plugin leaves alone stays as the host had it. */
export function text(show: (own: string) => { shown: string; back(edited: string): string }): Lens {
  return (value) => {
    if (typeof value !== "string") return plain(value)
    const { shown, back } = show(value)
    return { shown, back: (edited) => (edited === shown ? value : typeof edited === "string" ? back(edited) : edited) }
  }
}

/** A record that shows these members too. Those that the plugin leaves alone stay as the host had them, or absent. */
export function overlay(members: Fields): Lens {
  const keys = Object.keys(members)
  return (record) => {
    if (!isRecord(record) || keys.every((key) => record[key] === members[key])) return plain(record)
    const shown = { ...record, ...members }
    const back = (edited: unknown): unknown => {
      if (!isRecord(edited)) return edited
      const stored = { ...edited }
      for (const key of keys.filter((each) => edited[each] === members[each])) {
        if (key in record) stored[key] = record[key]
        else delete stored[key]
      }
      return edited === shown ? overwrite(record, stored) : stored
    }
    return { shown, back }
  }
}

/** A record with one more member, which is worked out only if a plugin reads it, and is never stored. */
export function lazily(key: string, compute: () => unknown): Lens {
  return (record) => {
    if (!isRecord(record)) return plain(record)
    let value: unknown
    const shown = Object.defineProperty({ ...record }, key, {
      get: () => (value ??= compute()),
      set(given) {
        value = given
      },
      enumerable: true,
      configurable: true,
    })
    const back = (edited: unknown): unknown => {
      if (!isRecord(edited)) return edited
      const stored = Object.fromEntries(
        Object.keys(edited).flatMap((each) => (each === key ? [] : [[each, edited[each]]])),
      )
      return edited === shown ? overwrite(record, stored) : stored
    }
    return { shown, back }
  }
}

/** One lens upon what another shows. */
export function both(first: Lens, second: Lens): Lens {
  return (value) => {
    const inner = first(value)
    const outer = second(inner.shown)
    return { shown: outer.shown, back: (edited) => inner.back(outer.back(edited)) }
  }
}

/** A record with a lens for some of its members. It is copied only if one of them shows differently. */
export function fields(lenses: Record<string, Lens>): Lens {
  const members = Object.entries(lenses).map(([key, lens]) => ({ key, lens }))
  return (record) => {
    let shown = isRecord(record) ? record : undefined
    let views: Record<string, View> | undefined
    for (const { key, lens } of members) {
      const value = shown?.[key]
      if (!shown || value === undefined) continue
      const view = lens(value)
      views ??= {}
      views[key] = view
      if (view.shown === value) continue
      if (shown === record) shown = { ...shown }
      shown[key] = view.shown
    }
    return {
      shown: shown ?? record,
      back(edited) {
        if (!isRecord(edited)) return edited
        const stored = edited === record ? edited : { ...edited }
        for (const { key, lens } of members) {
          const given = stored[key]
          const value = given === undefined ? given : (views?.[key] ?? lens(undefined)).back(given)
          if (value !== given) stored[key] = value
        }
        return edited === shown && shown !== record ? overwrite(record as Fields, stored) : stored
      },
    }
  }
}

/** A record whose keys are names. Their order is kept, since the last permission rule that matches wins. */
export function keyed(naming: Naming, lens: Lens = plain): Lens {
  return (record) => {
    const entries = isRecord(record) ? Object.entries(record) : []
    const views = new Map<string, { key: string; value: unknown; view: View }>()
    for (const [key, value] of entries) {
      const shownKey = naming.show(key)
      // Of two keys that show alike, the renamed one is the one that the host heeds.
      if (shownKey !== key || !views.has(shownKey)) views.set(shownKey, { key, value, view: lens(value) })
    }
    const hidden = entries.filter(([key]) => views.get(naming.show(key))?.key !== key)
    const shown = isRecord(record) ? Object.fromEntries([...views].map(([key, { view }]) => [key, view.shown])) : record
    return {
      shown,
      back(edited) {
        if (!isRecord(edited)) return edited
        const stored = Object.entries(edited).flatMap(([shownKey, each]) => {
          const known = views.get(shownKey)
          const value = (known?.view ?? lens(undefined)).back(each)
          return (known && known.value === value ? [known.key] : naming.store(shownKey)).map((key) => [key, value])
        })
        const all = Object.fromEntries([...hidden, ...stored])
        if (!isRecord(record)) return all
        const untouched = hidden.length ? sameMembers(all, record) : sameInOrder(all, record)
        return untouched ? record : all
      },
    }
  }
}

/** An array. An item that the plugin has moved or copied is recognised by its id. */
export function list(lens: Lens, idOf: (item: Fields) => unknown = (item) => item.id): Lens {
  return (items) => {
    const views = Array.isArray(items) ? items.map((item) => lens(item)) : []
    const differs = views.some((view, at) => view.shown !== (items as unknown[])[at])
    const shown = differs ? views.map((view) => view.shown) : items
    const id = (item: unknown): unknown => (isRecord(item) && idOf(item)) || item
    return {
      shown,
      back(edited) {
        if (!Array.isArray(edited)) return edited
        let byId: Map<unknown, View> | undefined
        const stored = edited.map((item, at) => {
          if (views[at] && views[at].shown === item) return views[at].back(item)
          byId ??= new Map(views.map((view) => [id(view.shown), view]))
          return (byId.get(id(item)) ?? lens(undefined)).back(item)
        })
        return edited === shown ? refill(items as unknown[], stored) : stored
      },
    }
  }
}

function sameInOrder(one: Fields, other: Fields): boolean {
  return sameMembers(one, other) && String(Object.keys(one)) === String(Object.keys(other))
}
