import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { opencode, supportedHosts } from "../../profiles/index.ts"
import { causes } from "./causes.ts"
import { listConversations } from "./conversation.ts"
import { groups } from "./groups.ts"
import { fillSections, PAGES } from "./pages.ts"
import { hasPassed, readRecord } from "./record.ts"

const record = readRecord()
const ids = listConversations(groups.flat()).map(({ id }) => id)
const toLine = ({ plugin, host }) => `${plugin} on ${host}`

test("every conversation is recorded on every host, and passes on bare OpenCode 1.x", () => {
  const all = supportedHosts.flatMap((host) => ids.map((plugin) => toLine({ plugin, host: host.id })))

  expect(record.withOcp.cells.map(toLine)).toEqual(all)
  expect(record.bare.cells.map(toLine)).toEqual(all)
  expect(ids.filter((id) => !hasPassed(record.bare, id, opencode.id))).toEqual([])
})

test("each failure with OCP has its cause, and no other conversation has one", () => {
  const failures = record.withOcp.cells.filter(({ status }) => status !== "pass").map(toLine)

  expect(causes.map(({ id, host }) => toLine({ plugin: id, host: host.id })).sort()).toEqual(failures.sort())
})

test("the README and the manual show the recorded results", () => {
  for (const page of PAGES.map((file) => readFileSync(file, "utf8"))) {
    expect(page).toContain("<!-- counts -->")
    expect(page).toBe(fillSections(page, record))
  }
})
