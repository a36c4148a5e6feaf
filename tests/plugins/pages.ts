// The generated parts of the README and of docs/compatibility.md, each between `<!-- name -->` and `<!-- end -->`.
import { table } from "../../conformance/markdown.ts"
import { findCell, formatMatrix } from "../../conformance/matrix/matrix.ts"
import { causes } from "./causes.ts"
import { listConversations } from "./conversation.ts"
import { groups } from "./groups.ts"
import { hasPassed, type Recorded } from "./record.ts"

export const PAGES = ["README.md", "docs/compatibility.md"].map((file) => new URL(`../../${file}`, import.meta.url))

const plugins = groups.flat()
const conversations = listConversations(plugins)

export function fillSections(page: string, record: Recorded): string {
  const sections = {
    counts: formatCounts(record),
    plugins: formatResults(record),
    causes: formatCauses(),
    effects: conversations.map(({ spec, name, effect }) => `- \`${spec}\`, ${name}: ${effect}.\n`).join(""),
    fixtures: formatMatrix(record.fixtures),
  }
  return page.replace(/(?<=<!-- (\w+) -->\n)[\s\S]*?(?=<!-- end -->)/g, (old, name) => sections[name] ?? old)
}

function formatCounts({ bare, withOcp }: Recorded) {
  const count = (matrix) =>
    withOcp.hosts.map((host) => `${conversations.filter(({ id }) => hasPassed(matrix, id, host.id)).length}`)
  return table(
    [
      `Of ${conversations.length} conversations with ${plugins.length} plugins`,
      ...withOcp.hosts.map(({ name, version }) => `${name.replace(/ \d\.x$/, "")} ${version}`),
    ],
    [
      ["Pass without OCP", ...count(bare)],
      ["Pass with OCP", ...count(withOcp)],
    ],
  )
}

function formatResults({ bare, withOcp }: Recorded) {
  const { hosts } = withOcp
  const word = (matrix, id, host) => (hasPassed(matrix, id, host.id) ? "pass" : "FAIL")
  const lastPass = (id) => hosts.map((host) => findCell(withOcp, id, host.id)?.lastPass).sort()
  return table(
    ["Plugin", "Conversation", "Tier", ...hosts.map(({ id, version }) => `${id} ${version}`), "Last pass on all"],
    conversations.map(({ id, spec, name }) => [
      spec,
      name,
      "T1",
      ...hosts.map((host) => `${word(bare, id, host)} / ${word(withOcp, id, host)}`),
      lastPass(id).includes(undefined) ? "never" : lastPass(id)[0],
    ]),
  )
}

function formatCauses() {
  if (!causes.length) return "With OCP, every conversation passes on every host.\n"
  return table(
    ["Fails with OCP", "On", "Cause"],
    causes.map(({ id, host, cause }) => [id, host.name, cause]),
  )
}
