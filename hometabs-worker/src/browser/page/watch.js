/**
 * Tells when a page has finished reacting to a step. It runs among the page's own scripts, because it counts the timers
 * and requests that they start, and it puts everything back when the step ends.
 *
 * `start` comes before the input. `settle` resolves to whether the page came to rest within `limit` ms.
 * @param {{command: "start" | "settle" | "stop", limit: number}} request
 */
function watch({ command, limit }) {
  /** Debounces and short delays are part of a reaction. */
  const SHORT_TIMER_MS = 400;
  /** Longer ones are worth waiting for only while nothing else has happened. */
  const LONG_TIMER_MS = 1000;
  /** A page that changes on every frame for longer than this never stops. */
  const RESTLESS_MS = 450;
  /** An interval this short drives an animation, as jQuery's does. */
  const TICK_MS = 50;
  const PDF_LIFE_MS = 60_000;
  const key = Symbol.for("hometabs.watch");

  function begin() {
    const { setTimeout: later, clearTimeout: cancel } = window;
    /** Delays by timer. @type {Map<unknown, number>} */
    const timers = new Map();
    const animations = new Set();
    /** @type {(() => void)[]} */
    const undo = [];
    let [requests, depth, changes] = [0, 0, 0];
    let wake = () => {};

    /**
     * @param {any} owner
     * @param {string} name
     * @param {(original: Function, self: any, values: any[]) => unknown} apply
     */
    function wrap(owner, name, apply) {
      const original = owner[name];
      const proxy = new Proxy(original, { apply });
      if (Reflect.set(owner, name, proxy)) undo.push(() => owner[name] === proxy && Reflect.set(owner, name, original));
    }
    const finished = () => {
      requests -= 1;
      wake();
    };
    /** @type {Parameters<typeof wrap>[2]} */
    const countPromise = (original, self, values) => {
      const result = Reflect.apply(original, self, values);
      requests += 1;
      Promise.resolve(result).then(finished, finished);
      return result;
    };

    wrap(window, "fetch", countPromise);
    for (const body of ["json", "text"]) wrap(Response.prototype, body, countPromise);
    // A page often lets go of a PDF's address as soon as it shows it, and we have yet to save it from there.
    wrap(URL, "createObjectURL", (original, self, values) => {
      const address = Reflect.apply(original, self, values);
      if (values[0]?.type !== "application/pdf") return address;
      URL.revokeObjectURL = new Proxy(URL.revokeObjectURL, {
        apply: (revoke, _, [given]) => (given === address ? void later(() => revoke(given), PDF_LIFE_MS) : revoke(given)),
      });
      return address;
    });
    // A password manager may have put its own `get` before the browser's. Pages without HTTPS have neither.
    const { credentials } = navigator;
    if (credentials) {
      wrap(Object.hasOwn(credentials, "get") ? credentials : CredentialsContainer.prototype, "get", (original, self, values) => {
        if (values[0]?.publicKey && values[0].mediation !== "conditional") dispatchEvent(new Event("hometabs.passkey"));
        return Reflect.apply(original, self, values);
      });
    }
    wrap(XMLHttpRequest.prototype, "send", (original, self, values) => {
      Reflect.apply(original, self, values);
      if (self.readyState === XMLHttpRequest.DONE) return;
      requests += 1;
      self.addEventListener("loadend", finished, { once: true });
    });
    wrap(window, "setTimeout", (original, self, [callback, delay, ...rest]) => {
      // A timer that keeps setting another is a clock, not a reaction.
      if (typeof callback !== "function" || delay > LONG_TIMER_MS || depth >= 2) {
        return Reflect.apply(original, self, [callback, delay, ...rest]);
      }
      const ownDepth = depth + 1;
      const run = () => {
        timers.delete(timer);
        wake();
        depth = ownDepth;
        try {
          callback.apply(window, rest);
        } finally {
          depth = 0;
        }
      };
      const timer = Reflect.apply(original, self, [run, delay]);
      timers.set(timer, Number(delay) || 0);
      return timer;
    });
    wrap(window, "clearTimeout", (original, self, values) => {
      if (timers.delete(values[0])) wake();
      return Reflect.apply(original, self, values);
    });
    wrap(window, "setInterval", (original, self, values) => {
      const timer = Reflect.apply(original, self, values);
      if (values[1] <= TICK_MS) animations.add(timer);
      return timer;
    });
    wrap(window, "clearInterval", (original, self, values) => {
      animations.delete(values[0]);
      return Reflect.apply(original, self, values);
    });
    const observer = new MutationObserver(() => {
      changes += 1;
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

    const busy = () => requests > 0 || [...timers.values()].some((delay) => delay <= SHORT_TIMER_MS || changes === 0);
    /** @param {number} ms */
    const woken = (ms) =>
      new Promise((resolve) => {
        wake = () => resolve(undefined);
        later(resolve, ms);
      });
    /** Observers and frameworks do their work in a frame, or in the task after it. */
    const afterFrame = () =>
      new Promise((resolve) => {
        // Its first report comes after the next frame, together with those of the page's own observers.
        const sight = new IntersectionObserver(() => {
          sight.disconnect();
          later(resolve, 0);
        });
        sight.observe(document.documentElement);
        later(resolve, 100);
      });

    /** What slides or fades in is hidden when it starts, and what goes is visible until it ends. */
    const revealing = () =>
      document.getAnimations().some((animation) => {
        const shows = animation instanceof CSSTransition && /^(visibility|display)$/.test(animation.transitionProperty);
        return shows && animation.playState === "running";
      });

    const abandoned = later(() => watcher.stop(), 30_000);
    const watcher = {
      /** @param {number} limit */
      async settle(limit) {
        const deadline = performance.now() + limit;
        for (let restless = 0; restless < RESTLESS_MS; ) {
          while (busy() && performance.now() < deadline) await woken(deadline - performance.now());
          const [before, began] = [changes, performance.now()];
          await afterFrame();
          if (performance.now() >= deadline) return requests === 0;
          if (changes === before && !busy() && animations.size === 0 && !revealing()) break;
          restless += performance.now() - began;
        }
        return true;
      },
      stop() {
        cancel(abandoned);
        observer.disconnect();
        for (const step of undo) step();
        Reflect.deleteProperty(window, key);
      },
    };
    Reflect.defineProperty(window, key, { value: watcher, configurable: true });
    return watcher;
  }

  // In a frame that may run no scripts nothing reacts, and our own timers would never fire.
  if (matchMedia("(scripting: none)").matches) return true;

  /** @type {ReturnType<typeof begin> | undefined} */
  const running = Reflect.get(window, key);
  if (command === "settle") return (running ?? begin()).settle(limit);
  // A step that was not settled hands what it started to the next one.
  if (command === "stop") running?.stop();
  else if (!running) begin();
  return true;
}
