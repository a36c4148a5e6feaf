// Runs everything that docs/compatibility.md reports, and rewrites its tables and docs/compatibility.json:
//   npm run build && npx tsx tests/plugins/write-compatibility.ts
import { readFileSync, writeFileSync } from "node:fs"
import { table } from "../../conformance/markdown.ts"
import { buildMatrix, findCell, formatMatrix } from "../../conformance/matrix/matrix.ts"
import { playOn, runMatrix, toCell } from "../../conformance/matrix/run.ts"
import { profiles, supportedHosts } from "../../profiles/index.ts"
import { groups } from "./scenarios.ts"

const [page, data] = ["md", "json"].map((kind) => new URL(`../../docs/compatibility.${kind}`, import.meta.url))
const earlier = JSON.parse(readFileSync(data, "utf8"))
const progress = console.error

const fixtures = await runMatrix(Object.values(profiles), { compatScan: true, earlier: earlier.fixtures, progress })
const withOcp = await realPlugins("ocp", earlier.withOcp)
const bare = await realPlugins("host", earlier.bare)

writeFileSync(data, `${JSON.stringify({ format: 1, fixtures, withOcp, bare }, null, 2)}\n`)
const sections = {
  fixtures: formatMatrix(fixtures),
  plugins: sideBySide(),
  effects: groups
    .flat()
    .map(({ id, effect }) => `- \`${id}\`: ${effect}.\n`)
    .join(""),
}
const marked = /(?<=<!-- (\w+) -->\n)[\s\S]*?(?=<!-- end -->)/g
writeFileSync(
  page,
  readFileSync(page, "utf8").replace(marked, (old, name) => sections[name] ?? old),
)

/** Plugins share a start, and one that fails there is judged again alone, so that it never pays for another. */
async function realPlugins(installer, before) {
  const cells = []
  for (const profile of supportedHosts) {
    progress(`Real plugins on ${profile.name}, installed by ${installer}`)
    for (const group of groups) {
      for (const [at, shared] of (await playOn(profile, group, installer)).entries()) {
        const [verdict] = shared.failure ? await playOn(profile, [group[at]], installer) : [shared]
        // A failure quotes scratch paths and ids, which would change the file at every run.
        cells.push(toCell({ ...verdict, failure: verdict.failure?.split(/: |\n/)[0] }, profile, "T1"))
      }
    }
  }
  return buildMatrix(supportedHosts, cells, before)
}

function sideBySide() {
  const word = (matrix, id, host) => (findCell(matrix, id, host).status === "pass" ? "pass" : "FAIL")
  const count = (matrix, host) => matrix.cells.filter((cell) => cell.host === host && cell.status === "pass").length
  const { hosts } = withOcp
  const lastPass = (id) => hosts.map((host) => findCell(withOcp, id, host.id).lastPass).sort()
  return table(
    ["Plugin", "Tier", ...hosts.map(({ id, version }) => `${id} ${version}`), "Last pass on all"],
    [
      ...groups
        .flat()
        .map(({ id }) => [
          id,
          "T1",
          ...hosts.map((host) => `${word(bare, id, host.id)} / ${word(withOcp, id, host.id)}`),
          lastPass(id).includes(undefined) ? "never" : lastPass(id)[0],
        ]),
      ["Passes, bare / with OCP", "", ...hosts.map(({ id }) => `${count(bare, id)} / ${count(withOcp, id)}`), ""],
    ],
  )
}
