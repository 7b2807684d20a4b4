// Runs in the page, so that no figure includes the round trip to the benchmark.
{
  const screens = () => [...document.querySelectorAll(".xterm-rows")];
  const hasPrompt = (screen) => screen.textContent.includes("$");
  const nextFrame = () => new Promise(requestAnimationFrame);

  /** xterm changes its rows in an animation frame, so the next task comes after they were painted. */
  const painted = (condition, within = document) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(check);
      function check() {
        if (!condition()) return;
        observer.disconnect();
        scheduler.postTask(() => resolve(performance.now()), { priority: "user-blocking" });
      }
      observer.observe(within, { subtree: true, childList: true, characterData: true });
      check();
    });

  const nextKey = () =>
    new Promise((resolve) =>
      addEventListener("keydown", ({ timeStamp }) => resolve(timeStamp), { capture: true, once: true }),
    );

  const wheel = (deltaX, deltaY = 0) =>
    document
      .querySelector(".react-flow__pane")
      .dispatchEvent(new WheelEvent("wheel", { deltaX, deltaY, bubbles: true, cancelable: true }));

  let awaited;

  globalThis.probes = {
    firstPrompt: () => painted(() => screens().some(hasPrompt)),

    /** From the click until its rows are painted. */
    async openInbox() {
      const began = performance.now();
      document.querySelector("button[aria-label=Inbox]").click();
      await painted(() => document.querySelector(".inbox-row"));
      await nextFrame();
      return (await scheduler.postTask(() => performance.now(), { priority: "user-blocking" })) - began;
    },

    /** The mean time of a frame. It turns round at each end of the list. */
    async scrollInbox(step, frames) {
      const list = document.querySelector(".inbox-list");
      const began = await nextFrame();
      for (let frame = 0, direction = 1; frame < frames; frame++) {
        const before = list.scrollTop;
        list.scrollTop += direction * step;
        if (Math.abs(list.scrollTop - before) < step) direction = -direction;
        await nextFrame();
      }
      return ((await nextFrame()) - began) / (frames + 1);
    },

    /** Times from the next key press until the first terminal's text ends that way. */
    expect(ending) {
      const [screen] = screens();
      awaited = nextKey().then(
        async (pressed) =>
          (await painted(() => screen.textContent.trimEnd().endsWith(ending), screen)) - pressed,
      );
    },
    result: () => awaited,

    /** The mean time between frames, with one wheel event in each, to the right and back again. */
    async pan(distance, step, laps) {
      const frames = Math.round(distance / step);
      const began = await nextFrame();
      for (let frame = 0; frame < 2 * laps * frames; frame++) {
        wheel(Math.floor(frame / frames) % 2 === 0 ? step : -step);
        await nextFrame();
      }
      return (performance.now() - began) / (2 * laps * frames);
    },

    /** Times from a scroll until every terminal that it brought into view shows its prompt. */
    async scrollToNew(deltaX) {
      const before = new Set(screens());
      const began = performance.now();
      wheel(deltaX);
      const live = () => screens().some((screen) => !before.has(screen)) && screens().every(hasPrompt);
      return (await painted(live)) - began;
    },

    async cycle(count) {
      for (let done = 0; done < count; done++) {
        wheel(0, 5000);
        await painted(() => screens().length === 0);
        wheel(0, -5000);
        await painted(() => screens().some(hasPrompt));
      }
    },
  };
}
