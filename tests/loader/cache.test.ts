import path from "node:path"
import fc from "fast-check"
import npa from "npm-package-arg"
import { expect, test } from "vitest"
import { locateCache, locateSpec } from "../../loader/cache/layout.ts"
import { kilo, mimo, opencode2, supportedHosts } from "../../profiles/index.ts"
import { isGit, splitSpec } from "../../runtime/config/spec.ts"

const env = { HOME: "/h", USERPROFILE: "C:\\Users\\u" }
const folder = (host, spec, role = "plugin", paths = path.posix) =>
  paths.relative(locateCache(host, env, paths), locateSpec(host, spec, role, env, paths))

test.for([
  [mimo, "foo", "foo@latest"],
  [mimo, "@sc/bar@^1.0.0", "@sc/bar@^1.0.0"],
  [kilo, "foo@http://host:1/foo/-/foo-1.0.0.tgz", "foo@http:/host:1/foo/-/foo-1.0.0.tgz"],
  [kilo, "foo", "foo", "provider"],
  [opencode2, "foo", "foo@latest", "provider"],
])("a spec's folder is the one that the host computes (case %#)", ([host, spec, expected, role]) => {
  expect(folder(host, spec, role)).toBe(expected)
})

test("on Windows the characters that a file name cannot hold become underscores", () => {
  expect(folder(kilo, "@sc/p@git+https://h/r?x", "plugin", path.win32)).toBe("@sc\\p@git+https_\\h\\r_x")
})

test("no spec leads outside the cache, on any platform", () => {
  const piece = fc.constantFrom("..", "/", "\\", "@", "a", "file:", "C:", "\n", '"', "%", "#", "git+", ".", "$", "{")
  const specs = fc.array(piece, { maxLength: 10 }).map((pieces) => pieces.join(""))
  const property = fc.property(
    specs,
    fc.constantFrom(...supportedHosts),
    fc.constantFrom(path.posix, path.win32),
    (spec, host, paths) => {
      try {
        expect(folder(host, spec, "plugin", paths).split(paths.sep)[0]).not.toMatch(/^(\.\.)?$/)
      } catch (error) {
        expect(error.code).toBe("OCP_BAD_SPEC")
      }
    },
  )
  fc.assert(property, { seed: 7, numRuns: 3_000 })
})

test("the host plugin's spec reader agrees with npm's", () => {
  const names = fc.constantFrom("", "foo@", "@sc/a.b@", "x-1@")
  const sources = fc.constantFrom(
    "user/repo",
    "user/repo#v1",
    "github:u/r",
    "git+https://h/r.git#main",
    "git+ssh://git@h/r.git",
    "https://github.com/u/r",
    "https://h/p.tgz",
    "https://github.com/u/r/archive/v1.tar.gz",
    "file:/p",
  )
  const versions = fc.constantFrom(
    "foo",
    "@sc/foo",
    "foo@1.0.0",
    "@sc/foo@^1 || ^2",
    "foo@next",
    "foo@npm:@sc/bar@1",
    "git@github.com:u/r.git",
  )
  const property = fc.property(
    fc.oneof(
      fc.tuple(names, sources).map((parts) => parts.join("")),
      versions,
    ),
    (spec) => {
      const { name, type } = npa(spec)
      expect([splitSpec(spec).name, isGit(spec)]).toEqual([name ?? undefined, type === "git"])
    },
  )
  fc.assert(property, { seed: 7, numRuns: 300 })
})
