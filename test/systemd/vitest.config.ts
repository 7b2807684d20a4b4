import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/systemd/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts", "test/systemd/copy-product.ts"],
    reporters: "verbose",
    // The machine may be emulated, and the tests change its settings.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 120_000, interval: 1000 } },
    fileParallelism: false,
  },
});
