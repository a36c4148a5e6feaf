import { readdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"

/** A folder may import from its own row and from the rows before it. */
const ROWS = [
  ["profiles"],
  ["runtime"],
  ["loader"],
  ["pnpmfile", "yarn-plugin", "arborist-hook"],
  ["conformance"],
  ["zcode"],
  ["cli"],
]

const sources = ROWS.flat().flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => ({ folder, file: path.join(folder, file), text: readFileSync(path.join(folder, file), "utf8") })),
)
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder))

test("imports point one way", () => {
  const upward = sources.flatMap(({ folder, file, text }) =>
    [...text.matchAll(/(?:from|import\() ?"(\.[^"]+\.ts)"/g)]
      .map(([, target]) => path.join(path.dirname(file), target))
      .filter(
        (target) =>
          !ROWS.slice(0, rowOf(folder) + 1)
            .flat()
            .includes(target.split(path.sep)[0]),
      )
      .map((target) => `${file} -> ${target}`),
  )
  expect(sources.length).toBeGreaterThan(100)
  expect(upward).toEqual([])
})

test("no host is compared by id or by identity outside profiles/", () => {
  const host = "(?:opencode2?|kilo|mimo|zcode)"
  const comparison = new RegExp(
    `[=!]==? "?${host}\\b(?!\\.)|(?<!\\.)\\b${host}(?:\\.id|")? [=!]==|[=!]== ${host}\\.id|case "${host}"`,
  )
  const offenders = sources.filter(({ folder, text }) => folder !== "profiles" && comparison.test(text))
  expect(offenders.map(({ file }) => file)).toEqual([])
})

test("docs/errors.md lists exactly the error codes that exist", () => {
  const codes = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, code]) => code))].sort()
  const thrown = codes(sources.map(({ text }) => text).join(), /"(OCP_[A-Z0-9_]+)"/g)
  expect(codes(readFileSync("docs/errors.md", "utf8"), /^\| `(OCP_\w+)`/gm)).toEqual(thrown)
})
