import { memoize } from "es-toolkit/function"
import { escapeRegExp } from "es-toolkit/string"

/**
 * What a plugin observed on one host. An *item* is one thing that it can observe, such as `event session.idle`. Each
 * sighting of an item has a key that names its occasion in the same way on every host, such as `greeting/user1`.
 */
export type TourRecord = Record<string, Record<string, unknown>>

/** A later sighting replaces an earlier one with the same key, so what counts is the state that a thing ends in. */
export function addSighting(record: TourRecord, item: string, key: string, value: unknown): void {
  record[item] ??= {}
  record[item][key] = value ?? null
}

/** Whether a name fits one of these patterns, in which `*` stands for any text. */
export function matches(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => compile(pattern).test(name))
}

const compile = memoize((pattern: string) => new RegExp(`^${pattern.split("*").map(escapeRegExp).join(".*")}$`, "s"))
