import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { gzipSync } from "node:zlib"
import { Header } from "tar/header"
import { expect, onTestFinished, test } from "vitest"
import { unpack } from "../../arborist-hook/unpack.ts"

function archive(...entries) {
  const blocks = entries.flatMap(({ body = "", ...fields }) => {
    const header = new Header({ type: "File", mode: 0o644, size: body.length, ...fields })
    header.encode()
    return [header.block, Buffer.from(body), Buffer.alloc(-body.length & 511)]
  })
  return Buffer.concat([...blocks, Buffer.alloc(1024)])
}

function scratch() {
  const root = mkdtempSync(path.join(tmpdir(), "ocp-unpack-"))
  onTestFinished(() => rmSync(root, { recursive: true }))
  return root
}

test.for([gzipSync, (bytes) => bytes])("only plain files inside the package are written (case %#)", async (wrap) => {
  const root = scratch()
  const large = "x".repeat(300_000)
  const tarball = archive(
    { path: "node/lib/large.js", body: large },
    { path: "package/bin", body: "old" },
    { path: "package/bin", body: "new", mode: 0o4755 },
    { path: "package/../escaped", body: "x" },
    { path: "package/..\\escaped", body: "x" },
    { path: "package/link", type: "SymbolicLink", linkpath: ".." },
    { path: "package/hard", type: "Link", linkpath: "../escaped" },
  )
  await unpack(wrap(tarball), path.join(root, "p"))
  expect(readdirSync(root, { recursive: true }).sort()).toEqual(["p", "p/bin", "p/lib", "p/lib/large.js"])
  expect(["p/bin", "p/lib/large.js"].map((file) => readFileSync(path.join(root, file), "utf8"))).toEqual(["new", large])
  expect(statSync(path.join(root, "p/bin")).mode & 0o7100).toBe(0o100)
})

test("a block that is no entry is passed over, as npm does", async () => {
  const folder = path.join(scratch(), "p")
  await unpack(Buffer.concat([archive({ path: "package/a.js" }).subarray(0, 512), Buffer.alloc(512, "A")]), folder)
  expect(readdirSync(folder)).toEqual(["a.js"])
})

test("a tarball that ends early, or is none, is refused", async () => {
  const whole = archive({ path: "package/a.js", body: "x".repeat(2_000) })
  for (const bytes of [whole.subarray(0, 1_024), gzipSync(whole).subarray(0, 40), Buffer.from("<html>".repeat(200))]) {
    await expect(unpack(bytes, path.join(scratch(), "p"))).rejects.toThrow()
  }
})
