import { builtFile } from "../../conformance/places.ts"
import { recordFile } from "../../runtime/report/load-record.ts"
import { sandbox } from "../support/sandbox.ts"

export const PLUGIN = "export const Plugin = async () => ({})"

/** A sandbox with `ocp` on its PATH, and the means to run doctor and the commands that it prints. */
export async function clinic(options?) {
  const box = await sandbox(options)
  box.link("ocp", builtFile("cli.cjs"))

  async function shell(line, env?) {
    const outcome = await box.exec(["sh", "-c", line], { env })
    if (outcome.code !== 0) throw new Error(`${line} failed:\n${outcome.output}`)
    return outcome
  }

  async function doctor(args = [], options?) {
    const { code, stdout, stderr } = await box.ocp(["doctor", "--json", ...args], options)
    if (stderr) throw new Error(stderr)
    const diagnosis = JSON.parse(stdout)
    const plugins = diagnosis.hosts.flatMap((host) => host.plugins)
    return {
      ...diagnosis,
      code,
      /** The errors and warnings, as "code" or "code plugin". */
      faults: diagnosis.findings
        .filter(({ severity }) => severity !== "note")
        .map(({ code, plugin = "" }) => `${code} ${plugin.split("/").at(-1)}`.trim())
        .sort(),
      loads: Object.fromEntries(plugins.map(({ name, load }) => [name.split("/").at(-1), load])),
      finding: (wanted) => diagnosis.findings.find((finding) => finding.code === wanted),
    }
  }

  /** Runs every distinct fix of a diagnosis, as a user who pastes them would. */
  async function cure({ findings }, env?) {
    const fixes = new Set(findings.filter(({ severity }) => severity !== "note").map(({ fix }) => fix))
    for (const fix of fixes) await shell(fix, env)
  }

  function publish(...names) {
    for (const name of names) box.registry.publish({ name, files: { "index.js": PLUGIN } })
  }

  /** Writes the records that a start of the host leaves. The tests on real hosts hold them to the real thing. */
  function recordStart(host, plugins) {
    const at = new Date().toISOString()
    for (const [plugin, fields] of Object.entries({ ocp: {}, ...plugins })) {
      const record = { format: 1, plugin, start: `${at} 1`, at, status: "loaded", hooks: [], problems: [], ...fields }
      box.write({ [recordFile(host, plugin, box.env)]: record })
    }
  }

  return { box, shell, doctor, cure, publish, recordStart }
}
