// `.ocp/apply.cjs`: the lifecycle script of a project that npm, bun or Yarn classic installs.

import path from "node:path"
import { adaptFully, insideManager } from "./adapt.ts"
import { loadEmbeddedAssets } from "./embedded.ts"
import { dropEntriesFromPatches } from "./patch-package.ts"

const root = path.dirname(__dirname)
adaptFully(root, loadEmbeddedAssets, insideManager)
for (const patch of dropEntriesFromPatches(root)) console.error(`ocp: took OCP's own files out of ${patch}`)
