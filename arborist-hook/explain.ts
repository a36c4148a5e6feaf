import { redact } from "../loader/spec.ts"
import { messageOf, OcpError } from "../profiles/error.ts"

const NETWORK = "Check the network, and the registry and proxy in .npmrc."
const ADVICE: [RegExp, `OCP_${string}`, string][] = [
  [
    /^(E404|ETARGET|ENOVERSIONS|ENOENT)$/,
    "OCP_NOT_FOUND",
    "Check the name and version, and that .npmrc names the registry that has it.",
  ],
  [/^(E401|E403|ENEEDAUTH)$/, "OCP_DENIED", "Check this registry's token in .npmrc."],
  [
    /^(EINTEGRITY|Z_\w+|TAR_\w+)$/,
    "OCP_CORRUPT_DOWNLOAD",
    "Try again. If it repeats, the registry holds a damaged copy.",
  ],
  [/^(EINVALID\w+|EUNSUPPORTEDPROTOCOL|ERR_INVALID_URL)$/, "OCP_BAD_SPEC", "Write it as you would for npm install."],
  [/^(ENOSPC|EDQUOT)$/, "OCP_DISK_FULL", "Free some space, then run the command again."],
  [
    /TIME|^(ECONN\w+|ENOTFOUND|EAI_\w+|ENET\w+|EHOST\w+|ENOTCACHED|EPIPE|E5\d\d|FETCH_ERROR)$|CERT/,
    "OCP_NETWORK",
    NETWORK,
  ],
]

/** Turns one of npm's errors into one that names the spec and the next step, with no credential in it. */
export function explain(spec: string, cause: unknown): OcpError {
  if (cause instanceof OcpError) return cause
  const { code = "", stderr } = cause as { code?: unknown; stderr?: string }
  const [, known = "OCP_INSTALL_FAILED", hint = "See whether `npm install --ignore-scripts` can install it."] =
    ADVICE.find(([pattern]) => pattern.test(String(code))) ?? []
  const detail = [messageOf(cause), stderr?.trim().split("\n")[0]].filter(Boolean).join(": ")
  return new OcpError(known, redact(`Could not install ${spec}: ${detail}`), hint, { cause })
}
