// `.ocp/apply.cjs`: the lifecycle script of a project that npm, bun or Yarn classic installs.

import path from "node:path"
import { adaptFully, insideManager } from "./adapt.ts"
import { embeddedKit } from "./embedded.ts"

adaptFully(path.dirname(__dirname), embeddedKit, insideManager)
