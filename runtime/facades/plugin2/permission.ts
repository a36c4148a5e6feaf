import { partial } from "./lib/partial.ts"

export const AssertInput = partial("AssertInput", {})
