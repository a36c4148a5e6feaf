// Classic messages that are handed to a plugin. It may leave anything in them, so each field is checked as it is read.

import type { Fields } from "../../../util/plain.ts"

export interface Part extends Fields {
  id: string
  type: string
}

export interface Info extends Fields {
  id: string
  sessionID: string
  role: "user" | "assistant"
}

export interface Message {
  info: Info
  parts: Part[]
}
