import fc from "fast-check"
import { describe, expect, test, vi } from "vitest"
import { align } from "../../runtime/adapters/provider/arguments/align.ts"
import { toShape } from "../../runtime/adapters/provider/arguments/shape.ts"
import { call, deepFreeze, object, onKilo, SEED, text, tool } from "./support.ts"

const file = object({ file_path: text, limit: {} })
const aligned = (input, schema = file) => align(input, toShape(schema))

/** Checks the text and the object form of one input. */
function check(schema, input, expected = input) {
  expect(aligned(JSON.stringify(input), schema)).toBe(JSON.stringify(expected))
  const value = aligned(deepFreeze(input), schema)
  expect(JSON.stringify(value)).toBe(JSON.stringify(expected))
  if (expected === input) expect(value).toBe(input)
}

test("a key is renamed in place, in text and in objects, for any tool", async () => {
  for (const key of ["filePath", "FILE-PATH", "file path"]) {
    check(file, { a: 1, [key]: "x", limit: 2 }, { a: 1, file_path: "x", limit: 2 })
  }
  check(object({ filePath: text }), { file_path: "x" }, { filePath: "x" })
  const { calls } = await onKilo({ tools: [tool("github_get", { pull_number: {} })] }, [
    call("github_get", { pullNumber: 7 }),
  ])
  expect(calls[0].input).toBe('{"pull_number":7}')
})

test("no meaning is guessed", () => check(file, { path: "x", other: { filePath: 1 } }))

test("an exact key wins and rivals all stay, in any order", () => {
  const nested = object({ file_path: object({ a_b: {} }), line_count: {} })
  for (const keys of [
    ["filePath", "file_path"],
    ["filePath", "FilePath"],
  ].flatMap((two) => [two, two.toReversed()])) {
    check(file, Object.fromEntries(keys.map((key) => [key, key])))
  }
  check(
    nested,
    { filePath: { aB: 1 }, lineCount: 1, file_path: { aB: 2 } },
    { filePath: { aB: 1 }, line_count: 1, file_path: { a_b: 2 } },
  )
})

test("an ambiguous key stays", () => check(object({ fileName: text, file_name: text }), { filename: "x" }))

test("only separators are dropped and case is folded", () => {
  check(
    object({ 路径: text, _: text, größe: text }),
    { 名前: 1, $: 2, "-": 3, Größe: 4 },
    { 名前: 1, $: 2, "-": 3, größe: 4 },
  )
})

test("values keep their bytes", () => {
  const rest = String.raw` : "\u00e9", "n":[9007199254740993, 1.0,1e400 ,-0]
}`
  expect(aligned(`{ "filePath"${rest}`)).toBe(`{ "file_path"${rest}`)
})

test("right arguments are never parsed or printed, and a schema is read once for all rows", () => {
  let reads = 0
  const row = {
    get properties() {
      reads++
      return { file_path: text }
    },
  }
  const schema = object({ content: text, rows: { items: row } })
  const rows = (count) =>
    JSON.stringify({ content: 'a"b\n'.repeat(250_000), rows: Array(count).fill({ file_path: "x" }) }, null, 1)
  const [few, many] = [rows(1), rows(1000)]
  aligned(few, schema)
  const [readsForOne, parse] = [reads, vi.spyOn(JSON, "parse")]
  const same = aligned(many, schema) === many
  const parsed = parse.mock.calls.length
  parse.mockRestore()
  expect({ same, parsed, reads }).toEqual({ same: true, parsed: 0, reads: 2 * readsForOne })
})

test("text in a value stays, and an escaped key is matched by its name", () => {
  check(
    file,
    { limit: '{"filePath":1}\\', filePath: '"filePath":' },
    { limit: '{"filePath":1}\\', file_path: '"filePath":' },
  )
  expect(aligned(String.raw`{"file\u0050ath":1}`)).toBe('{"file_path":1}')
  expect(aligned(String.raw`{"file\u005fpath":1}`)).toBe(String.raw`{"file\u005fpath":1}`)
})

test.for([
  '{"filePath":"x',
  '{"filePath":1',
  '{"filePath":1}}',
  '{"filePath":01}',
  '{"file\\xPath":1}',
  "",
  "null",
  "7",
  '"filePath"',
  '{"filePath":1,"filePath":2}',
  '{"filePath":1,"limit":2,"limit":3}',
])("%j is left for the host to judge", (input) => expect(aligned(input)).toBe(input))

test("__proto__ and its kin are plain keys", () => {
  const input = '{"__proto__":{"x":1},"toString":2,"Constructor":3}'
  check(object({ constructor: text }), JSON.parse(input), JSON.parse(input.replace("Con", "con")))
  const value = aligned({ proto: { x: 1 } }, JSON.parse('{"properties":{"__proto__":{}}}'))
  expect([Object.keys(value), Object.getPrototypeOf(value), value.x]).toEqual([
    ["__proto__"],
    Object.prototype,
    undefined,
  ])
})

test("each position is aligned by its own schema", () => {
  const [snake, kebab] = [object({ a_b: {} }), object({ "a-b": {} })]
  const schema = object({
    one: snake,
    all: { items: snake },
    pre: { prefixItems: [kebab, {}], items: snake },
    old: { items: [snake, kebab] },
  })
  const sent = { aB: 1 }
  check(
    schema,
    { One: sent, all: [sent, 1, sent], pre: [sent, sent, sent], old: [sent, sent, sent] },
    {
      one: { a_b: 1 },
      all: [{ a_b: 1 }, 1, { a_b: 1 }],
      pre: [{ "a-b": 1 }, sent, { a_b: 1 }],
      old: [{ a_b: 1 }, { "a-b": 1 }, sent],
    },
  )
})

test("local references resolve, to the depth of the data", () => {
  for (const $ref of ["#/$defs/a", "#/definitions/a~1b", "#/anyOf/0", "#/%24defs/a%20b"]) {
    const schema = object(
      { v: { $ref } },
      { $defs: { a: file, "a b": file }, definitions: { "a/b": file }, anyOf: [file] },
    )
    check(schema, { v: { filePath: 1 } }, { v: { file_path: 1 } })
  }
  const nest = (key) =>
    Array(100)
      .fill(key)
      .reduce((inner) => ({ [key]: inner }), 0)
  check(object({ next_node: { $ref: "#" } }), nest("nextNode"), nest("next_node"))
})

test("loops and dangling or remote references end at once", () => {
  const $defs = { a: { $ref: "#/$defs/b" }, b: { $ref: "#/$defs/a" } }
  const refs = ["#/$defs/a", "#/nowhere/x", "#/%", "#/constructor", "https://example.test/s.json"]
  for (const v of [true, ...refs.map(($ref) => ({ $ref }))]) {
    check(object({ v, a_b: {} }, { $defs }), { v: { aB: 1 }, aB: 2 }, { v: { aB: 1 }, a_b: 2 })
  }
  check(true, { aB: 1 })
})

test("the names of composed schemas are pooled", () => {
  check({ allOf: [object({ a_b: {} }), object({ c_d: {} })] }, { aB: 1, cD: 2 }, { a_b: 1, c_d: 2 })
  check(object({ v: { anyOf: [{ type: "null" }, file] } }), { v: { filePath: 1 } }, { v: { file_path: 1 } })
  const either = { oneOf: [object({ a_b: {} }), object({ aB: {} })] }
  for (const key of ["AB", "aB", "a_b"]) check(either, { [key]: 1 })
})

test("a map's keys are data, and its values are aligned", () => {
  const env = object({ my_var: {} }, { additionalProperties: file })
  check(object({ env }), { env: { MY_VAR: { filePath: 1 } } }, { env: { MY_VAR: { file_path: 1 } } })
  const mixed = object({ x_a: {}, y_a: {} }, { patternProperties: { "^X": file } })
  check(mixed, { XA: { filePath: 1 }, YA: 1 }, { XA: { file_path: 1 }, y_a: 1 })
  check(object({ a_b: {} }, { additionalProperties: {} }), { aB: 1 }, { a_b: 1 })
})

test("calls without an advertised function schema, and those that the provider ran, are untouched", async () => {
  const sent = call("read", { filePath: "x" })
  const ran = { ...sent, providerExecuted: true }
  const defined = { ...tool("read", { file_path: text }), type: "provider", id: "acme.read" }
  for (const [tools, part] of [
    [[tool("other")], sent],
    [undefined, sent],
    [[defined], sent],
    [[tool("read", { file_path: text })], ran],
  ]) {
    expect((await onKilo({ tools }, [part])).sent[0]).toBe(part)
  }
})

test("deep input and exponential schemas are handled", () => {
  const schema = object({ a_b: { $ref: "#" } })
  const deep = `${'{"aB":'.repeat(20_000)}1${"}".repeat(20_000)}`
  expect(aligned(deep, schema)).toBe('{"a_b":'.repeat(256) + deep.slice(6 * 256))
  expect(Object.keys(aligned(JSON.parse(deep), schema))).toEqual(["a_b"])

  const fork = (level) => ({ anyOf: [{ $ref: `#/$defs/${level + 1}` }, { $ref: `#/$defs/${level + 1}` }] })
  check(
    { $ref: "#/$defs/0", $defs: [...Array.from({ length: 30 }, (_, level) => fork(level)), file] },
    { filePath: 1 },
    { file_path: 1 },
  )
})

describe("for generated schemas and inputs", () => {
  const key = fc.constantFrom("a_b", "aB", "A-B", "ab", "c", "C", 'q"', 'Q"', "\\", "__proto__", "proto", "é", "É", "")
  const record = (value) => fc.array(fc.tuple(key, value), { maxLength: 4 }).map(Object.fromEntries)
  const { schema, value } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(text, true, { $ref: "#" }),
      { weight: 6, arbitrary: record(tie("schema")).map((properties) => ({ properties })) },
      fc.record({ items: tie("schema"), prefixItems: fc.array(tie("schema"), { maxLength: 2 }) }),
      fc.record({ anyOf: fc.array(tie("schema"), { maxLength: 3 }) }),
      fc.record({ properties: record(tie("schema")), additionalProperties: tie("schema") }),
    ),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.constantFrom(null, true, -1.5e-7), fc.string({ unit: fc.constantFrom(...'"\\{}[],:a \n') })),
      { weight: 4, arbitrary: record(tie("value")) },
      fc.array(tie("value"), { maxLength: 3 }),
    ),
  }))
  const skeleton = (node) => (typeof node === "object" && node ? Object.values(node).map(skeleton) : node)
  const runs = { ...SEED, numRuns: 3000 }

  test("aligning twice equals once, and values and the number of keys stay", () => {
    let changed = 0
    fc.assert(
      fc.property(schema, value, (given, input) => {
        const once = aligned(JSON.stringify(input), given)
        changed += once === JSON.stringify(input) ? 0 : 1
        expect(aligned(once, given)).toBe(once)
        expect(skeleton(JSON.parse(once))).toEqual(skeleton(input))
      }),
      runs,
    )
    expect(changed).toBeGreaterThan(200)
  })

  test("the scanner agrees with JSON.parse and a walk of the value, whatever the spacing", () => {
    fc.assert(
      fc.property(schema, record(value), fc.constantFrom("", " ", "\t\r\n"), (given, input, space) => {
        expect(aligned(JSON.stringify(input, null, space), given)).toBe(
          JSON.stringify(aligned(input, given), null, space),
        )
      }),
      runs,
    )
  })

  test("damaged text is changed only if JSON.parse still accepts it, and then only in its keys", () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ...'"\\{}[],: 1\n')), {
      minLength: 1,
      maxLength: 3,
    })
    fc.assert(
      fc.property(schema, record(value), damage, (given, input, cuts) => {
        const damaged = cuts.reduce(
          (json, [at, length, insert]) =>
            json.slice(0, at % json.length) + insert + json.slice((at % json.length) + length),
          JSON.stringify(input),
        )
        const result = aligned(damaged, given)
        if (result !== damaged) expect(JSON.parse(result)).toEqual(aligned(JSON.parse(damaged), given))
      }),
      { ...SEED, numRuns: 6000 },
    )
  })
})
