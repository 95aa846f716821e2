// A YouTube video's transcript, from the caption tracks that its page lists. It only ever GETs from the page's origin.

const PLAYER_DATA = /ytInitialPlayerResponse"?]?\s*=\s*(?=\{)/;
const CAPTIONS_PATH = "/api/timedtext";
const CAPTIONS_WAIT_MS = 4000;
const PASSAGE_CHARS = 500;

/**
 * @typedef {{baseUrl: string, languageCode?: string, kind?: string}} CaptionTrack
 * @typedef {object} PlayerData
 * @property {{videoId?: string, title?: string, author?: string, shortDescription?: string}} [videoDetails]
 * @property {{playerCaptionsTracklistRenderer?: {captionTracks?: CaptionTrack[]}}} [captions]
 */

/** Kept for the next page of it. @type {{video: string, blocks: Block[]} | undefined} */
let lastTranscript;

/**
 * The reader cannot see the page's variables, so it parses the script that sets this one.
 * @param {string} source
 * @returns {PlayerData | undefined}
 */
function playerDataIn(source) {
  const found = PLAYER_DATA.exec(source);
  if (!found) return undefined;
  const rest = source.slice(found.index + found[0].length);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g)) {
    depth += Number(token === "{") - Number(token === "}");
    if (depth === 0) return parsedJson(rest.slice(0, index + 1));
  }
  return undefined;
}

/** @param {string} text */
function parsedJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Empty if it fails. @param {URL} url */
function fetchedText(url) {
  const answer = fetch(url, { mode: "same-origin", signal: AbortSignal.timeout(CAPTIONS_WAIT_MS) });
  return answer.then((response) => response.text()).catch(() => "");
}

/**
 * Most tracks come back empty without a token that only the player can make, so this takes the address that the
 * player itself asks for, switching the subtitles on for a moment if it has not.
 * @param {string} video
 * @returns {Promise<string | undefined>}
 */
async function playersCaptions(video) {
  /** @param {PerformanceEntry} entry */
  const isCaptions = ({ name }) => {
    const url = URL.parse(name);
    return url?.pathname === CAPTIONS_PATH && url.searchParams.get("v") === video && url.searchParams.has("pot");
  };
  const earlier = performance.getEntriesByType("resource").findLast(isCaptions);
  const button = document.querySelector("#movie_player .ytp-subtitles-button");
  if (earlier || !(button instanceof HTMLElement)) return earlier?.name;
  /** @type {PromiseWithResolvers<string | undefined>} */
  const { promise, resolve } = Promise.withResolvers();
  const observer = new PerformanceObserver((list) => {
    for (const entry of list.getEntries().filter(isCaptions)) resolve(entry.name);
  });
  observer.observe({ type: "resource" });
  setTimeout(resolve, CAPTIONS_WAIT_MS);
  const wasOn = button.ariaPressed === "true";
  if (wasOn) button.click();
  button.click();
  const address = await promise;
  observer.disconnect();
  if (!wasOn) button.click();
  return address;
}

/**
 * The captions as passages, each after its time.
 * @param {string | undefined} address
 */
async function passagesAt(address) {
  const url = URL.parse(address ?? "", location.href);
  if (url?.pathname !== CAPTIONS_PATH) return [];
  url.searchParams.set("fmt", "json3");
  /** @type {{tStartMs?: number, segs?: {utf8?: string}[]}[]} */
  const events = parsedJson(await fetchedText(url))?.events ?? [];
  /** @type {string[]} */
  const passages = [];
  for (const { tStartMs = 0, segs = [] } of events) {
    const words = tidy(segs.map((segment) => segment.utf8).join(""));
    if (!words) continue;
    const time = new Date(tStartMs).toISOString().slice(11, 19).replace(/^00:/, "");
    const start = (passages.at(-1)?.length ?? Infinity) < PASSAGE_CHARS ? passages.pop() : `(${time})`;
    passages.push(`${start} ${words}`);
  }
  return passages;
}

/** Nothing if the page is no video's. @returns {Promise<Block[] | undefined>} */
async function transcriptBlocks() {
  const video = new URLSearchParams(location.search).get("v") ?? /^\/(?:shorts|live|embed)\/([\w-]+)/.exec(location.pathname)?.[1];
  if (!video) return undefined;
  if (lastTranscript?.video === video) return lastTranscript.blocks;
  let data = [...document.scripts].map((script) => playerDataIn(script.text)).find(Boolean);
  // The site moves from video to video without loading a page, which leaves the first one's script.
  if (data?.videoDetails?.videoId !== video && (data || document.querySelector("#movie_player, #shorts-player"))) {
    data = playerDataIn(await fetchedText(new URL(`/watch?v=${encodeURIComponent(video)}`, location.href)));
  }
  if (!data?.videoDetails) return undefined;

  const tracks = data.captions?.playerCaptionsTracklistRenderer?.captionTracks ?? [];
  // The automatic track tells which language is spoken, and a written one in it is better.
  const automatic = tracks.find((track) => track.kind === "asr");
  const track = tracks.find((it) => it !== automatic && it.languageCode === automatic?.languageCode) ?? automatic ?? tracks[0];
  let passages = await passagesAt(track?.baseUrl);
  if (track && passages.length === 0) passages = await passagesAt(await playersCaptions(video));
  // Nobody is watching, and the computer is at home.
  document.querySelector("video")?.pause();

  const { title, author, shortDescription } = data.videoDetails;
  const missing = track ? "No transcript: the site did not hand it over, perhaps because an advert is playing." : "No transcript: this video has no captions.";
  const lines = [`Video: ${title}, by ${author}`, clip(tidy(shortDescription), BLOCK_CHARS), passages.length > 0 ? "Transcript:" : missing, ...passages];
  /** @type {Block[]} */
  const blocks = lines.filter(Boolean).map((line) => ({ kind: "text", nodes: [withoutCardNumbers(clip(tidy(line), 4 * BLOCK_CHARS))] }));
  if (passages.length > 0) lastTranscript = { video, blocks };
  return blocks;
}
