import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'vite';

// The mode, "admin" or "demo", names the page to build. Each gets a folder of its own, because only
// `laisee demo` serves the second.
export default defineConfig(({ mode }) => ({
  root: mode,
  base: `/${mode}/`,
  plugins: [vue()],
  build: {
    outDir: `../../build/console/${mode}`,
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
  },
  server: {
    proxy: { '^/(api/(v1|tasks)/|demo/session|openapi.json)': { target: 'http://127.0.0.1:8080', ws: true } },
  },
}));
