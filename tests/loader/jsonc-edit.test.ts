import fc from "fast-check"
import { getNodeValue } from "jsonc-parser"
import { expect, test } from "vitest"
import { insertChild, removeChild } from "../../loader/config/jsonc-edit.ts"
import { evaluateConfig, parseConfig } from "../../runtime/config/parse.ts"

const listOf = (text) => parseConfig(text, "config").children[0].children[1]
const gap = fc.constantFrom("", " ", "\n", "\n\t", "\n    ", " /* a, ] */ ", " // b, ]\n  ", "\n  // c\n  ")
const item = fc.constantFrom('"a"', '"b,]"', '["c", { "x": [1, 2] }]', '[\n"d",\n{}\n]')

/** A config whose list has any layout, with comments wherever they can stand. */
const configs = fc
  .record({
    items: fc.array(fc.tuple(gap, item, gap), { maxLength: 4 }),
    trailing: fc.boolean(),
    end: gap,
    crlf: fc.boolean(),
    bom: fc.boolean(),
  })
  .map(({ items, trailing, end, crlf, bom }) => {
    const body = items.map((parts) => parts.join("")).join(",") + (trailing && items.length ? "," : "") + end
    return `${bom ? "\uFEFF" : ""}{ "plugin": [${body}], "port": {env:PORT} }\n`.replaceAll("\n", crlf ? "\r\n" : "\n")
  })

test("an item goes in at either end, and taking it out gives back the same bytes", () => {
  const property = fc.property(configs, fc.constantFrom("first", "last"), (text, where) => {
    const before = getNodeValue(listOf(text))
    const edited = insertChild(text, listOf(text), '"new"', where)
    expect(getNodeValue(listOf(edited))).toEqual(where === "first" ? ["new", ...before] : [...before, "new"])
    expect(/(?<!\r)\n/.test(edited) && text.includes("\r")).toBe(false)
    expect(removeChild(edited, listOf(edited).children.at(where === "first" ? 0 : -1))).toBe(text)
  })
  fc.assert(property, { seed: 21, numRuns: 3_000 })
})

test("taking out any item keeps the others and every comment", () => {
  const comments = (text) => text.match(/\/[*/] \w/g)
  const property = fc.property(configs, fc.nat(), (text, pick) => {
    const { children } = listOf(text)
    fc.pre(children.length > 0)
    const edited = removeChild(text, children[pick % children.length])
    expect(getNodeValue(listOf(edited))).toEqual(getNodeValue(listOf(text)).toSpliced(pick % children.length, 1))
    expect(comments(edited)).toEqual(comments(text))
  })
  fc.assert(property, { seed: 21, numRuns: 3_000 })
})

test("variables are filled in as text, and not inside comments", () => {
  const text = '{ "a": "x{env:Q}", "n": {env:N}, "unset": {env:U} /* {file:missing} */ }'
  expect(evaluateConfig(text, "config", "/", { Q: '"\\', N: "5" })).toEqual({ a: 'x"\\', n: 5, unset: null })
})

test("a config past the limits is refused", () => {
  expect(() => parseConfig(`{"a":${"[".repeat(100_000)}`, "config")).toThrow("deeper than 200")
  expect(() => parseConfig(" ".repeat(2 ** 24 + 1), "config")).toThrow("larger than 16 MiB")
})
