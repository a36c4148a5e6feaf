// Runs what docs/compatibility.md reports, and rewrites its tables, docs/compatibility.json and the README's table:
//   npm run build && npx tsx tests/plugins/write-compatibility.ts [fixtures|ocp|host]... [<host id>]... [<group number>]...
// With words, only those runs are repeated: `ocp mimo 1` holds the first group's conversations on MiMo with OCP.
import { readFileSync, writeFileSync } from "node:fs"
import { buildMatrix, findCell } from "../../conformance/matrix/matrix.ts"
import { runMatrix, toCell } from "../../conformance/matrix/run.ts"
import { profiles, supportedHosts } from "../../profiles/index.ts"
import { converseOn, listConversations } from "./conversation.ts"
import { groups } from "./groups.ts"
import { fillSections, PAGES } from "./pages.ts"
import { RECORD, readRecord } from "./record.ts"

const progress = console.error
const runs = choose(["fixtures", "ocp", "host"], (name) => name)

if (runs.includes("fixtures")) {
  const options = { compatScan: true, earlier: readRecord().fixtures, progress }
  save({ fixtures: await runMatrix(Object.values(profiles), options) })
}
for (const profile of choose(supportedHosts, ({ id }) => id)) {
  for (const group of choose(groups, (each) => `${groups.indexOf(each) + 1}`)) {
    if (runs.includes("ocp")) await record("withOcp", profile, group, "ocp")
    if (runs.includes("host")) await record("bare", profile, group, "host")
  }
}

/** Those that the command line names, or all where it names none. */
function choose(all, nameOf) {
  const named = all.filter((each) => process.argv.includes(nameOf(each)))
  return named.length ? named : all
}

async function record(key, profile, group, installer) {
  progress(`Published plugins on ${profile.name}, installed by ${installer}`)
  const report = ({ id, failure }) => progress(`  ${id}: ${failure ?? "passes"}`)
  const verdicts = await converseOn(profile, group, installer, report)
  // The rest of a failure quotes scratch paths and ids, which would change the file at every run.
  const cells = verdicts.map(({ id, failure }) =>
    toCell({ id, failure: failure?.split(/: ["{]|\n/)[0] }, profile, "T1"),
  )
  const earlier = readRecord()[key]
  const fresh = buildMatrix(supportedHosts, cells, earlier)
  const listCells = (host) =>
    listConversations(groups.flat()).flatMap(
      ({ id }) => findCell(fresh, id, host.id) ?? findCell(earlier, id, host.id) ?? [],
    )
  save({ [key]: { ...fresh, cells: supportedHosts.flatMap(listCells) } })
}

function save(results) {
  writeFileSync(RECORD, `${JSON.stringify({ ...readRecord(), ...results }, null, 2)}\n`)
  for (const page of PAGES) writeFileSync(page, fillSections(readFileSync(page, "utf8"), readRecord()))
}
