import { createOracle } from "../../conformance/parity/classic/oracle.ts"
import { takeTour } from "../../conformance/parity/classic/tour.ts"
import { opencode, supportedHosts } from "../../profiles/index.ts"
import { holdToOracle } from "./support.ts"

holdToOracle({
  title: "What a classic plugin can tell apart from OpenCode 1.x",
  page: "differences-for-classic-plugins.md",
  reference: opencode,
  hosts: supportedHosts.filter((profile) => profile !== opencode),
  takeTour,
  createOracle,
})
