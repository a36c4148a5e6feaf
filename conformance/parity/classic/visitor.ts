import { type Fields, fields } from "../../../runtime/util/plain.ts"
import type { Guide } from "./guide.ts"
import { type ClientName, listMethods, type Method } from "./methods.ts"

interface Visit {
  path?: Fields
  query?: Fields
  body?: unknown
  /** For a route that ends in `*`. */
  url?: string
  /** Tells this call from others to the same route. */
  occasion?: string
  /** For a call that is not meant to return. */
  patience?: number
}

/** The first client calls a route's main parameter `id`. */
const ID_NAMES: Record<string, string> = {
  session: "sessionID",
  pty: "ptyID",
  provider: "providerID",
  auth: "providerID",
}

/** Calls the routes of one client, through the plugin. */
export class Visitor {
  readonly guide: Guide
  /** Goes into the names of what this client makes. */
  readonly tag: string
  /** What fills a route's parameters, unless a visit gives its own. */
  readonly known: Fields = {}
  readonly #methods: Method[]
  readonly #visited = new Set<string>()

  constructor(guide: Guide, client: ClientName) {
    this.guide = guide
    this.tag = client.replace("/", "-")
    this.#methods = listMethods().filter((method) => method.client === client)
  }

  has(route: string): boolean {
    return this.#methods.some((method) => spellRoute(method) === route)
  }

  /** Calls each method that has this route, and returns the data of the last answer. */
  readonly visit = async (route: string, { occasion = "call", patience, ...options }: Visit = {}): Promise<Fields> => {
    this.#visited.add(route)
    const values = { ...this.known, ...options.path }
    const main = /\{(\w+)\}/.exec(route)?.[1] ?? ""
    let answer: Fields = {}
    for (const method of this.#methods.filter((each) => spellRoute(each) === route)) {
      const names = [...method.route.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name)
      const path = Object.fromEntries(names.map((name) => [name, values[name === "id" ? main : name]]))
      answer = await this.guide.call(method, { ...options, path }, patience)
      this.guide.sightings.push([`${method.client} ${method.name}`, occasion, answer])
    }
    return (answer.data ?? {}) as Fields
  }

  async visitAll(...routes: string[]): Promise<void> {
    for (const route of routes) await this.visit(route)
  }

  /** Calls the routes that only read and need no parameter, unless a stop has done so. */
  visitRest(): Promise<void> {
    const routes = new Set(this.#methods.map(spellRoute).filter((route) => /^GET [^{]*$/.test(route)))
    return this.visitAll(...[...routes].filter((route) => !this.#visited.has(route)))
  }

  /** Names what a call has made, and makes it the one that later calls concern. */
  keep(parameter: string, made: unknown, name: string): string {
    const { id = `${name}-not-made` } = fields(made) as { id?: string }
    this.known[parameter] = this.guide.label(id, `${this.tag}-${name}`)
    return id
  }
}

function spellRoute({ route }: Method): string {
  return route.replace(/(\w+)\/\{id\}/, (whole, group) => (ID_NAMES[group] ? `${group}/{${ID_NAMES[group]}}` : whole))
}
