// What `display` does to an image: JPEG, at most 2,000 pixels wide.

import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { types } from "node:util";

/** @typedef {{width: number, height: number, data: Uint8Array}} Pixels */

const MAX_WIDTH = 2000;
// The codecs load at first use, which keeps start-up short.
const require = createRequire(import.meta.url);
/** @type {Map<string, string>} Tests show the same screen again and again, and these codecs are slow. */
const converted = new Map();

/**
 * @param {unknown} image A PNG or JPEG, as bytes, base64 or a data URL.
 * @returns {string} Base64.
 */
export function toJpeg(image) {
  const bytes = toBytes(image);
  const key = createHash("sha256").update(bytes).digest("hex");
  const jpeg = converted.get(key) ?? convert(bytes);
  converted.set(key, jpeg);
  return jpeg;
}

/** @param {Buffer} bytes */
function convert(bytes) {
  const jpeg = require("jpeg-js");
  const pixels = bytes[0] === 0xff ? jpeg.decode(bytes) : require("pngjs").PNG.sync.read(bytes);
  return jpeg.encode(narrowed(pixels), 80).data.toString("base64");
}

/** @param {unknown} image */
function toBytes(image) {
  if (typeof image === "string") return Buffer.from(image.replace(/^data:[^,]*,/, ""), "base64");
  if (types.isUint8Array(image)) return Buffer.from(image);
  if (types.isArrayBuffer(image)) return Buffer.from(image);
  throw new TypeError("display() takes an image. Use console.log() for text.");
}

/**
 * @param {Pixels} pixels
 * @returns {Pixels}
 */
function narrowed(pixels) {
  const scale = pixels.width / MAX_WIDTH;
  if (scale <= 1) return pixels;
  const height = Math.max(1, Math.floor(pixels.height / scale));
  const data = new Uint8Array(MAX_WIDTH * height * 4);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < MAX_WIDTH; x++) {
      const from = (Math.floor(y * scale) * pixels.width + Math.floor(x * scale)) * 4;
      data.set(pixels.data.subarray(from, from + 4), (y * MAX_WIDTH + x) * 4);
    }
  }
  return { width: MAX_WIDTH, height, data };
}
