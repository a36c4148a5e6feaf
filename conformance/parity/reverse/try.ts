// Takes the tour of a 2.x plugin on one classic host, and prints the differences that are not entered.
// Usage: npx tsx conformance/parity/reverse/try.ts <host> [--all] [--items 'call vcs.*']

import { parseArgs } from "node:util"
import { opencode2, supportedHosts } from "../../../profiles/index.ts"
import { printDifferences } from "../compare.ts"
import { judgeHost } from "../judge.ts"
import { matches } from "../record.ts"
import { readInventory } from "./inventory.ts"
import { createOracle } from "./oracle.ts"
import { takeTour } from "./tour.ts"

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { items: { type: "string", default: "*" }, all: { type: "boolean" } },
})
const profile = supportedHosts.find(({ id }) => id === positionals[0])
if (!profile) throw new Error(`Name a host: ${supportedHosts.map(({ id }) => id).join(", ")}`)

const inventory = readInventory()
const [reference, tour] = await Promise.all([takeTour(opencode2, inventory), takeTour(profile, inventory)])
const oracle = createOracle(inventory, reference)
const { items, differing, unknown } = judgeHost(values.all ? { ...oracle, known: [] } : oracle, profile.id, tour.record)
console.log(printDifferences(unknown.filter(({ item }) => matches(values.items.split(","), item))))
for (const failure of [...reference.failures, ...tour.failures]) console.log(failure)
console.log(`${items.length - differing.length} of ${items.length} items are identical`)
