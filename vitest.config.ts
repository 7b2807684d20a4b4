import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Until vitest has timed the files it starts the largest first, and the soak is small but long. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => {
      if (moduleId.includes("/test/soak/")) return 0;
      return /\/test\/(unit|renderer)\//.test(moduleId) ? 2 : 1;
    };
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    // These need the real agents, a registry or a machine to spare, and have commands of their own.
    exclude: ["test/agents/**", "test/install/**", "test/systemd/**", "test/upgrade/**"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 25 } },
    // Many tests wait out a real timeout, so it takes four workers to keep two cores busy.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
  },
});
