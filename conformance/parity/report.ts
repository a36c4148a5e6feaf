import type { HostProfile } from "../../profiles/types.ts"
import { escapeMarkdown, table } from "../markdown.ts"
import type { Oracle, Verdict } from "./judge.ts"
import { matches } from "./record.ts"

/** The manual's page of one direction: each host's score, and the table of what differs. */
export function writeReport(title: string, oracle: Oracle, verdicts: [HostProfile, Verdict][]): string {
  const scores = verdicts.map(([{ name, program }, { items, differing }]) => {
    const same = items.length - differing.length
    const share = `${(Math.floor((1000 * same) / items.length) / 10).toFixed(1)}%`
    return [`${name} (${program.version})`, `${same} of ${items.length}`, share]
  })
  const sections = verdicts.map(
    ([{ id, name }, { differing }]) => `## ${name}\n\n${listEntries(oracle, id, differing)}`,
  )
  const unreached = oracle.items.filter((item) => !oracle.record[item])
  return [
    `# ${title}\n`,
    "This page is generated. [Parity](parity.md) explains the method, and `profiles/differences.json` has each row's items.\n",
    table(["Host, with OCP", "Identical items", "Share"], scores),
    ...sections,
    `## Not counted\n\nThe types declare these, but the tour does not find them on the reference host.\n\n${listEntries(oracle, oracle.host, unreached)}`,
  ].join("\n")
}

function listEntries({ known, host: reference }: Oracle, host: string, differing: string[]): string {
  const rows = known
    .filter(({ hosts }) => hosts.includes(host))
    .map(
      ({
        id,
        items,
        what,
        evidence = host === reference ? "The tour does not lead there yet." : "Not served yet.",
      }) => {
        const count = differing.filter((item) => matches(items, item)).length
        return `| \`${id}\` | ${count} | ${[what, evidence].map(escapeCell).join(" | ")} |\n`
      },
    )
  return rows.length ? `| Id | Items | What differs | Why |\n|---|---|---|---|\n${rows.join("")}` : "Nothing.\n"
}

/** Code spans stay as they are. */
function escapeCell(text: string): string {
  return text
    .split("`")
    .map((piece, at) => (at % 2 ? piece : escapeMarkdown(piece)))
    .join("`")
}
