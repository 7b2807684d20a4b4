import type { ElectronApplication } from "playwright-core";

/** Puts a picture of noise on the system's clipboard, and returns its pixels. */
export const copyImage = (electron: ElectronApplication): Promise<string> =>
  electron.evaluate(({ clipboard, nativeImage }) => {
    const pixels = Buffer.from(
      Array.from({ length: 64 * 64 * 4 }, (_, at) => (at % 4 === 3 ? 255 : Math.random() * 256)),
    );
    clipboard.writeImage(nativeImage.createFromBitmap(pixels, { width: 64, height: 64 }));
    return pixels.toString("hex");
  });

export const pixelsOf = (electron: ElectronApplication, png: Buffer): Promise<string> =>
  electron.evaluate(
    ({ nativeImage }, base64) =>
      nativeImage.createFromBuffer(Buffer.from(base64, "base64")).toBitmap().toString("hex"),
    png.toString("base64"),
  );
