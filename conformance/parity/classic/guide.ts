import { type Fields, fields } from "../../../runtime/util/plain.ts"
import { until } from "../../command.ts"
import type { Host } from "../../host.ts"
import type { Turn } from "../../model.ts"
import type { HostServer } from "../../server.ts"
import type { Method } from "./methods.ts"
import type { Note, Order } from "./recorder.ts"
import { LOG } from "./setting.ts"
import { createUser, PATIENCE, type PromptOptions, type User } from "./user.ts"

/** A sighting that only the tour can make, such as the answer to a call or the effect of an edit. */
export type Sighting = [item: string, key: string, value: unknown]

/** Leads one host through the tour: it plays the user, scripts the model and gives the recorder its orders. */
export class Guide {
  readonly host: Host
  /** By id: a name that is the same on every host. */
  readonly names = new Map<string, string>()
  readonly sightings: Sighting[] = []
  user!: User
  #server?: HostServer

  constructor(host: Host) {
    this.host = host
  }

  async startHost(): Promise<void> {
    await this.#server?.command.kill()
    this.#server = await this.host.serve()
    this.user = createUser(this.host, this.#server)
  }

  /** All that the recorder has written down in the tour's project. */
  readNotes(): Note[] {
    const { box } = this.host
    const lines = (box.read(LOG) ?? "").split("\n").slice(0, -1)
    return lines.map((line) => JSON.parse(line) as Note).filter(({ directory }) => directory === box.project)
  }

  /** Waits for the recorder to note something that has all these texts in it. */
  waitForNote(...texts: string[]): Promise<unknown> {
    const lines = (): string[] => this.host.box.read(LOG)?.split("\n") ?? []
    return until(() => lines().some((line) => texts.every((text) => line.includes(text))), PATIENCE)
  }

  /** Starts a session as the user. Having a title, it gets none from the model. */
  async open(name: string, model = "mock/m"): Promise<string> {
    return this.label(await this.user.createSession(name, model), name)
  }

  label(id: string, name: string): string {
    this.names.set(id, name)
    return id
  }

  /** One prompt of the user, to the end of its turn. */
  say(session: string, text: string, turns: Turn[] = [], options?: PromptOptions): Promise<unknown> {
    this.host.box.model.script(text, turns)
    return this.user.prompt(session, text, options)
  }

  /** Starts a session without a title, and waits until the model has given it one. */
  async sayUntitled(name: string): Promise<string> {
    const session = this.label(await this.user.createSession(undefined, "mock/m"), name)
    // Kilo gives no title for a first prompt that is short.
    await this.say(session, "Play the first turn. ".repeat(12).trim(), ["Hello."])
    await until(async () => (await this.user.readTitle(session)) === "A title", PATIENCE)
    return session
  }

  /** Has the plugin call a method of a client. */
  call({ client, name }: Omit<Method, "route">, options: object, patience = PATIENCE): Promise<Fields> {
    return this.order({ client, name, options, patience })
  }

  async order(order: Order): Promise<Fields> {
    const { box } = this.host
    const start = `{"kind":"address","name":"","directory":${JSON.stringify(box.project)},"value":`
    const port = await until(() => Number.parseInt(box.read(LOG)?.split(start).slice(1).at(-1) ?? "", 10), PATIENCE)
    const response = await box.network.fetch(`http://127.0.0.1:${port}`, {
      method: "POST",
      body: JSON.stringify(order),
    })
    return fields(await response.json())
  }
}
