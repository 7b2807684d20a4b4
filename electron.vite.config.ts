import react from "@vitejs/plugin-react";
import { defineConfig } from "electron-vite";

export default defineConfig({
  main: {
    build: {
      // The command line shares these chunks, and runs on the oldest Node that is supported.
      target: "node20",
      rollupOptions: {
        input: {
          index: "src/main/index.ts",
          cli: "src/cli/index.ts",
          "proc-worker": "src/core/machine/linux/proc-worker.ts",
          "search-worker": "src/core/search/search-worker.ts",
        },
        // Node loads CommonJS in a fraction of the time, which is most of what a command costs.
        output: { format: "cjs", entryFileNames: "[name].cjs", chunkFileNames: "chunks/[name]-[hash].cjs" },
      },
    },
  },
  preload: {
    // A sandboxed preload must be CommonJS.
    build: { rollupOptions: { output: { format: "cjs", entryFileNames: "[name].cjs" } } },
  },
  renderer: {
    plugins: [react()],
    build: { minify: true, target: "es2022", chunkSizeWarningLimit: 2000 },
  },
});
