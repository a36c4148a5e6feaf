import type { HostProfile } from "./types.ts"
import { unknown } from "./unknown.ts"

export const zcode: HostProfile = {
  ...unknown,
  id: "zcode",
  name: "ZCode",
  envPrefix: "ZCODE",
  program: { names: ["zcode"], version: "" },
  paths: { app: "zcode", dotHome: ".zcode", projectDirs: [".zcode"] },
  capabilities: { ...unknown.capabilities, marketplacePlugins: true },
}
