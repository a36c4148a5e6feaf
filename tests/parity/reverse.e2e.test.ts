import { readInventory } from "../../conformance/parity/reverse/inventory.ts"
import { createOracle } from "../../conformance/parity/reverse/oracle.ts"
import { takeTour } from "../../conformance/parity/reverse/tour.ts"
import { opencode2 } from "../../profiles/opencode2.ts"
import { classicHosts } from "../support/sandbox.ts"
import { holdToOracle } from "./support.ts"

const inventory = readInventory()

holdToOracle({
  title: "What differs for a 2.x plugin",
  page: "differences-for-2x-plugins.md",
  reference: opencode2,
  hosts: classicHosts,
  takeTour: (host) => takeTour(host, inventory),
  createOracle: (tour) => createOracle(inventory, tour),
})
