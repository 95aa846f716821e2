// Files on their way through Aside's repl. The worker sees neither its folders nor the user's, so they cross in chunks.

/** As base64, under the 16 KB that the repl prints. */
const CHUNK_BYTES = 11_250;
/** `MAX_OUT` of hometabs-proto. */
const MAX_FILE_BYTES = 50 * 2 ** 20;
const MAX_WAITING_DOWNLOADS = 100;
const UPLOADS = "hometabs-uploads";
/** A page reads an attached file only when it sends it, so the copy has to outlast the step. */
const UPLOAD_LIFE_MS = 3_600_000;

/**
 * FNV-1a, begun from the chunk's number.
 * @param {number} index
 * @param {Uint8Array} bytes
 */
function checksum(index, bytes) {
  let sum = index;
  for (const byte of bytes) sum = Math.imul(sum ^ byte, 0x01000193);
  return sum >>> 0;
}

class AsideFiles {
  /** `state` is a `Transfer` of hometabs-proto. @type {{name: string, state: unknown, bytes?: any}[]} */
  downloads = [];
  begun = false;
  wake = () => {};
  /** The file that the worker is reading. @type {any} */
  outgoing;
  /** The chunks of each file that the worker has written. @type {Uint8Array[][]} */
  incoming = [];

  /** @type {(name: string, download: any) => Promise<void>} */
  follow(name, download) {
    return this.track(name, async () => {
      const place = await download.path();
      const { size } = await fs.stat(place);
      // At once, since the next download of this name may replace it.
      return size > MAX_FILE_BYTES ? { size, place } : { bytes: await fs.readFile(place) };
    });
  }

  /**
   * @param {string} name
   * @param {() => Promise<{bytes: any} | {size: number, place: string} | undefined>} arrive Nothing if a download has
   * taken its place.
   */
  async track(name, arrive) {
    if (this.downloads.length >= MAX_WAITING_DOWNLOADS) return;
    /** @type {AsideFiles["downloads"][number]} */
    const entry = { name, state: "Running" };
    this.downloads.push(entry);
    this.begun = true;
    this.wake();
    try {
      const file = await arrive();
      if (!file) this.downloads = this.downloads.filter((other) => other !== entry);
      else Object.assign(entry, "bytes" in file ? { ...file, state: { Whole: [] } } : { state: { TooLarge: file } });
    } catch {
      entry.state = "Failed";
    }
    this.wake();
  }

  /** The `Notice` of downloads that have begun since this was last asked. */
  notices() {
    const { begun } = this;
    this.begun = false;
    return begun ? ["Download"] : [];
  }

  /**
   * @param {{secs: number}} limit
   * @param {() => unknown} holds
   */
  until({ secs }, holds) {
    return new Promise((resolve) => {
      this.wake = () => void (holds() && resolve(undefined));
      this.wake();
      sleep(secs * 1000).then(resolve);
    });
  }

  /** @param {{to_begin: {secs: number}, to_finish: {secs: number}}} op */
  async next({ to_begin, to_finish }) {
    const ended = () => this.downloads.find(({ state }) => state !== "Running");
    await this.until(to_begin, () => this.downloads[0]);
    await this.until(to_finish, () => !this.downloads[0] || ended());
    const entry = ended() ?? this.downloads[0];
    this.downloads = this.downloads.filter((other) => other !== entry || other.state === "Running");
    return entry ? this.offer(entry) : { Download: null };
  }

  /** @param {AsideFiles["downloads"][number]} entry */
  offer({ name, state, bytes }) {
    this.outgoing = bytes && Buffer.from(bytes);
    return { Download: { name, state } };
  }

  /** @param {number} index */
  readChunk(index) {
    const bytes = this.outgoing.slice(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
    return { text: bytes.toString("base64"), parts: Math.ceil(this.outgoing.length / CHUNK_BYTES), sum: checksum(index, bytes) };
  }

  /** @type {(file: number, index: number, text: string) => unknown} */
  writeChunk(file, index, text) {
    const bytes = Buffer.from(text, "base64");
    if (index === 0) this.incoming[file] = [];
    const chunks = this.incoming[file] ?? [];
    chunks[index] = bytes;
    return { text: "", parts: 0, sum: checksum(index, bytes) };
  }

  /** Saves what the worker has written, and returns the paths. @param {{name: string}[]} files */
  async save(files) {
    const [now, written] = [Date.now(), this.incoming.splice(0)];
    await fs.mkdir(UPLOADS, { recursive: true });
    for (const folder of await fs.readdir(UPLOADS)) {
      if (Number.parseInt(folder, 10) < now - UPLOAD_LIFE_MS) await fs.rm(`${UPLOADS}/${folder}`, { recursive: true });
    }
    const saved = files.map(async ({ name }, file) => {
      const folder = `${pwd}/${UPLOADS}/${now}-${file}`;
      await fs.mkdir(folder);
      await fs.writeFile(`${folder}/${name}`, Buffer.concat(written[file]));
      return `${folder}/${name}`;
    });
    return Promise.all(saved);
  }

  /**
   * @param {AsideTab} tab
   * @param {{input: any, files: {name: string}[]}} op
   */
  async attach(tab, { input, files }) {
    const paths = await use("fs", () => this.save(files));
    const { chooser } = tab;
    tab.chooser = undefined;
    if (input.Element) {
      const { frame, id } = input.Element;
      const { scope, root } = await tab.enter(frame);
      const selector = await tab.attend("page.evaluate", () => root.evaluate(tab.scripts.mark, id));
      if (!selector) throw new Fault("NoDocument");
      return tab.attend("locator.setInputFiles", () => scope.locator(selector).setInputFiles(paths));
    }
    if (!chooser) throw new Fault({ Failed: { reason: "no file chooser is open" } });
    if (paths.length > 1 && !chooser.isMultiple()) throw new Fault({ Failed: { reason: "it takes one file at a time" } });
    return tab.attend("chooser.setFiles", () => chooser.setFiles(paths));
  }

  /** @param {AsideTab} tab */
  async print(tab) {
    /** @type {Uint8Array} */
    const bytes = await tab.attend("page.pdf", () => tab.page.pdf({ printBackground: true }), READ_LIMIT_MS);
    if (bytes.length > MAX_FILE_BYTES) throw new Fault({ Failed: { reason: "the PDF would be over 50 MB" } });
    return this.offer({ name: "", state: { Whole: [] }, bytes });
  }
}

const asideFiles = new AsideFiles();
