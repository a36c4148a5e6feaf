import { expect, test } from "vitest"
import { nameIds } from "../../conformance/parity/classic/name-ids.ts"
import { compareRecords } from "../../conformance/parity/compare.ts"
import { judgeHost, judgeTour } from "../../conformance/parity/judge.ts"
import { KNOWN_DIFFERENCES } from "../../profiles/differences.ts"

const leeway = { ownWords: ["*.slug"], unsteady: [] }
const record = { "event a": { one: { list: [1], info: { slug: "x", size: 1 } } }, "event b": { one: true } }
const oracle = (known = []) => ({ host: "first", record, items: [...Object.keys(record), "event c"], leeway, known })
const withA = (value) => ({ ...record, "event a": { one: value } })
const places = (differences) => differences.map(({ item, at }) => `${item} ${at}`)

test("a further field and a host's own words are no difference, but a further entry or sighting is", () => {
  expect(compareRecords(record, withA({ list: [1], more: 1, info: { slug: "y", size: 1 } }), leeway)).toEqual([])
  const other = { ...withA({ list: [1, 2], info: { size: 2 } }), "event b": { one: true, two: true } }
  expect(places(compareRecords(record, other, leeway))).toEqual([
    "event a one:list.1",
    "event a one:info.slug",
    "event a one:info.size",
    "event b two:",
  ])
})

test("a missed call counts against its hook alone, and a hook that never runs against each field too", () => {
  const reference = { "hook h": { a: true, b: true }, "hook h input.x": { a: 1, b: 2 } }
  const once = { "hook h": { a: true }, "hook h input.x": { a: 1 } }
  expect(places(compareRecords(reference, once, leeway))).toEqual(["hook h b:"])
  expect(places(compareRecords(reference, {}, leeway))).toContain("hook h input.x a:")
})

test("an entry covers only its host and its place, and still costs the item", () => {
  const other = withA({ list: [2], info: { slug: "x", size: 2 } })
  const known = [{ hosts: ["second"], items: ["event a"], at: ["*.size"] }]
  const verdict = judgeHost(oracle(known), "second", other)
  expect(places(verdict.unknown)).toEqual(["event a one:list.0"])
  expect(verdict).toMatchObject({ items: ["event a", "event b"], differing: ["event a"], stale: [] })
  expect(judgeHost(oracle(known), "third", other).unknown).toHaveLength(2)
})

test("an entry that no longer differs is stale, unless it is one that comes and goes", () => {
  const entry = { hosts: ["second"], items: ["event b"] }
  expect(judgeHost(oracle([entry]), "second", record).stale).toEqual(["event b"])
  expect(judgeHost(oracle([{ ...entry, varies: true }]), "second", record)).toMatchObject({
    stale: [],
    differing: ["event b"],
  })
})

test("an item that the tour does not reach needs an entry", () => {
  expect(places(judgeTour(oracle()).unknown)).toEqual(["event c "])
  expect(judgeTour(oracle([{ hosts: ["first"], items: ["event c"] }]))).toEqual({ unknown: [], stale: [] })
})

test("a part that appears under two ids gets two names", () => {
  const message = { id: "m", sessionID: "s", role: "user" }
  const part = (id) => ({ id, messageID: "m", type: "file" })
  const names = nameIds([[part("p"), message], { again: part("p") }, part("q")], new Map([["s", "talk"]]))
  expect([names.get("p"), names.get("q")]).toEqual(["talk/user1/file1", "talk/user1/file2"])
})

test("no two known differences of one host share an id", () => {
  for (const entries of Object.values(KNOWN_DIFFERENCES)) {
    const ids = entries.flatMap(({ id, hosts }) => hosts.map((host) => `${host} ${id}`))
    expect(ids).toEqual([...new Set(ids)])
  }
})
