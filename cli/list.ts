import type { Command } from "commander"
import { inspectListed } from "../loader/cache/inventory.ts"
import { listPlugins } from "../loader/config/plugin-list.ts"
import { servable } from "../profiles/installed.ts"
import { configLayers } from "../runtime/config/layers.ts"
import { chooseHosts, createHostOption, type HostOptions, JSON_OPTION, loadAssets } from "./common.ts"
import { paint, say, sayJson, sayTable, shorten } from "./print.ts"

export function register(program: Command): void {
  program
    .command("list")
    .description("show each host's plugins")
    .addOption(createHostOption())
    .addOption(JSON_OPTION)
    .action(async (options: HostOptions & { json?: boolean }) => {
      const place = { cwd: process.cwd(), env: process.env }
      const { build } = loadAssets()
      const hosts = servable(await chooseHosts(options)).map((host) => {
        const plugins = listPlugins(host, configLayers(host, place)).map((entry) => {
          const { status, version, path } = inspectListed(host, entry, place.env, build)
          return { name: entry.id, spec: entry.spec, version, status, config: entry.layer.file, path }
        })
        return { id: host.id, name: host.name, plugins }
      })

      if (options.json) return sayJson({ hosts })
      for (const { id, name, plugins } of hosts) {
        say(`${paint("bold", `${name} (${id})`)}${plugins.length ? "" : ": no plugins"}`)
        sayTable(plugins.map(({ spec, version = "", status, config = "" }) => [spec, version, status, shorten(config)]))
      }
    })
}
