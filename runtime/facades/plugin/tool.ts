import { z } from "zod"

export function tool<Definition>(definition: Definition): Definition {
  return definition
}

tool.schema = z
