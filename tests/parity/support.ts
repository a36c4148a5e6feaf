import { beforeAll, expect, test } from "vitest"
import { printDifferences } from "../../conformance/parity/compare.ts"
import { judgeHost, judgeTour } from "../../conformance/parity/judge.ts"
import { writeReport } from "../../conformance/parity/report.ts"

const TOUR_TIMEOUT = 900_000

/** The tests of one direction. `vitest run <file> -u` writes its page of the manual anew. */
export function holdToOracle({ title, page, reference, hosts, takeTour, createOracle }) {
  let oracle = null
  const verdicts = []

  beforeAll(async () => {
    const tour = await takeTour(reference)
    expect(tour.failures).toEqual([])
    oracle = createOracle(tour)
  }, TOUR_TIMEOUT)

  test(`the tour reaches every item on ${reference.name}, except those that are entered`, () => {
    const { unknown, stale } = judgeTour(oracle)
    expect({ unreached: unknown.map(({ item }) => item), stale }).toEqual({ unreached: [], stale: [] })
  })

  test.for(hosts)(
    "on $name a plugin sees the same, except what is entered",
    { timeout: TOUR_TIMEOUT },
    async (host) => {
      const { record, failures } = await takeTour(host)
      const verdict = judgeHost(oracle, host.id, record)
      verdicts.push([host, verdict])
      const { unknown, stale } = verdict
      expect({ failures, unknown: printDifferences(unknown), stale }).toEqual({ failures: [], unknown: "", stale: [] })
    },
  )

  test("the manual has these scores and differences", async () => {
    await expect(writeReport(title, oracle, verdicts)).toMatchFileSnapshot(`../../docs/${page}`)
  })
}
