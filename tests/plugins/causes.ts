import type { HostProfile } from "../../profiles/types.ts"

/** Why each conversation that docs/compatibility.json records as failing with OCP does so. */
export const causes: { id: string; host: HostProfile; cause: string }[] = []
