import { HIDDEN, redact } from "../util/redact.ts"

/** Clears a text of what looks like a credential: in a URL, after a word such as "token", or by its prefix. */
export function hideSecrets(text: string): string {
  return redact(text)
    .replace(/(bearer\s+|basic\s+|(?:key|token|secret|password)["']?\s*[=:]\s*["']?)[^\s"'&,]+/gi, `$1${HIDDEN}`)
    .replace(/\b(?:sk|pk|gh[pousr]|npm|xox\w)[-_][\w-]{12,}/g, HIDDEN)
}
