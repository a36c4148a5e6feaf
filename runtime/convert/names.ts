// Names that OpenCode 1.x and 2.x spell differently, other than those of tools.

export type Pairs = [classic: string, v2: string][]

/** The fields of `chat.params`, and their keys in a request's `options`. */
export const GENERATION_KEYS: Pairs = [
  ["temperature", "temperature"],
  ["topP", "topP"],
  ["topK", "topK"],
  ["maxOutputTokens", "maxTokens"],
]

export function v2Name(pairs: Pairs, name: string): string {
  return pairs.find(([classic]) => classic === name)?.[1] ?? name
}

export function classicName(pairs: Pairs, name: string): string {
  return pairs.find(([, v2]) => v2 === name)?.[0] ?? name
}
