// Takes the tour on one host, and prints the differences that are not entered. docs/parity.md has the options.

import { createHash } from "node:crypto"
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import path from "node:path"
import { parseArgs } from "node:util"
import { opencode, supportedHosts } from "../../../profiles/index.ts"
import { cached } from "../../places.ts"
import { printDifferences } from "../compare.ts"
import { judgeHost } from "../judge.ts"
import { matches } from "../record.ts"
import { createOracle } from "./oracle.ts"
import { type Tour, takeTour } from "./tour.ts"

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    stops: { type: "string", default: "*" },
    items: { type: "string", default: "*" },
    save: { type: "string" },
    load: { type: "string" },
    all: { type: "boolean" },
  },
})
const profile = supportedHosts.find(({ id }) => id === positionals[0])
if (!profile) throw new Error(`Name a host: ${supportedHosts.map(({ id }) => id).join(", ")}`)
const stops = values.stops.split(",")
const read = (file: string): Tour => JSON.parse(readFileSync(file, "utf8"))

// The reference's record holds until the tour changes.
const sources = readdirSync(import.meta.dirname).filter((name) => name !== "leeway.ts")
const texts = [...sources, "../normalise.ts"].map((name) => readFileSync(path.join(import.meta.dirname, name)))
const hash = createHash("sha256").update(`${texts}${stops}${opencode.program.version}`).digest("hex")
const folder = await cached(`tour ${hash.slice(0, 16)}`, async (staging) => {
  writeFileSync(path.join(staging, "tour.json"), JSON.stringify(await takeTour(opencode, stops), null, 1))
})
const reference = path.join(folder, "tour.json")

const tour = values.load ? read(values.load) : await takeTour(profile, stops)
if (values.save) writeFileSync(values.save, JSON.stringify(tour, null, 1))
const oracle = createOracle(read(reference))
const { items, differing, unknown } = judgeHost(values.all ? { ...oracle, known: [] } : oracle, profile.id, tour.record)
const wanted = unknown.filter(({ item }) => matches(values.items.split(","), item))
console.log(printDifferences(wanted, values.items === "*" ? 3 : 20))
for (const failure of tour.failures) console.log(`Did not end: ${failure}`)
console.log(`${items.length - differing.length} of ${items.length} items are identical to ${reference}`)
process.exit()
