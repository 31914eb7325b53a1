import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/replay/*.browser.ts'], testTimeout: 120_000, hookTimeout: 180_000 },
});
