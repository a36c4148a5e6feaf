// A URL reaches the output in four spellings: as it is, percent-encoded in a load record's name, and as the cache folder
// that hosts name after it, which has one slash after the scheme and, on Windows, `_` for `:` and `?`.

/** What is printed in place of a password or token. */
export const HIDDEN = "***"

const { raw } = String
const COLON = "(?:[:_]|%3A)"
const SLASH = raw`(?:[/\\]|%2F)`
const AT = "(?:@|%40)"
const SECRET_NAME = raw`[\w.-]*(?:token|key|secret|sig|signature|pass|password|pwd|auth|credential|jwt)`
/** The shell wildcard that stands for a secret in one of doctor's commands. */
const NO_WILDCARD = raw`(?!'\*)`

/** In each, the group is what leads up to the secret. */
const SECRETS = [
  // All before the host's name, since a user's name may be a token. That of an SSH URL is none.
  raw`((?:https?|git)${COLON}${SLASH}{1,2})${NO_WILDCARD}(?:(?!${SLASH})[^\s?#"])+(?=${AT})`,
  // A user and a password under any scheme, a proxy's too. It may hold a slash, and digits alone are a port.
  raw`((?<!file)://|(?:https?|git|ssh)${COLON}${SLASH}{1,2})(?:(?!${SLASH}|${AT})[^\s:[])*(?::|%3A|(?<=_\\[^\\]*)_)(?!\d+(?:${SLASH}|[?#\s]|$))\S+?(?=${AT}(?:(?!${SLASH}|${AT})\S)*(?:${SLASH}|\s|$))`,
  // A query parameter. In a path, the package's folder follows it, and in a sentence, punctuation.
  raw`((?:[?&#]|%3F|%26|\.(?:tgz|gz|git)_)${SECRET_NAME}(?:=|%3D))${NO_WILDCARD}(?:(?!${SLASH}node_modules\b|%26|[:,.)]*(?:\s|$))[^&#"'])+`,
  // The same, in the folder that OpenCode 2.x names after a git URL's last part.
  raw`(\bgit-[\w.-]*?\.git-${SECRET_NAME}-)[\w.-]+(?=-[\da-f]{12}\b)`,
].map((source) => new RegExp(source, "gi"))

/** Takes passwords and tokens out of the URLs in a value that will be printed: a spec, a path or a message. */
export function redact(text: string): string {
  return SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${HIDDEN}`), text)
}
