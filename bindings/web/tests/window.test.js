import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { ACORN, GLIDER, R_PENTOMINO, byGolly, cellsIn, cellsOf } from "./cells.js";
import { eventually, inEachBrowser } from "./harness.js";

const BLANK = "#soup=1&density=0&size=1&zoom=16";
/** In a window of 700 by 400: the middle of the grid, and a part of it that nothing covers. */
const MIDDLE = [350, 219];
const CLEAR = { x: 250, y: 150, width: 200, height: 140 };
/** The Export panel's button, and two of its own. */
const EXPORT = { panel: [678, 47], picture: [432, 169], film: [428, 314] };
const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
const PHONE_MIDDLE = 457;

const linkTo = (text) => `#pattern=${gzipSync(text).toString("base64url")}`;

function reaches(page, title) {
  return page.waitForFunction((title) => document.title.includes(title), title);
}

function shows(page, cells, side, clip = CLEAR) {
  return eventually(async () => assert.deepEqual(cellsIn(await page.screenshot({ clip }), side), cells));
}

async function enter(page, key, text) {
  await page.keyboard.press(key);
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  return { name: download.suggestedFilename(), bytes: await buffer(await download.createReadStream()) };
}

async function saved(page) {
  const { bytes } = await downloaded(page, () => enter(page, "Control+Shift+S", ""));
  return bytes.toString();
}

async function shared(page) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await enter(page, "Control+P", "share a link");
  await eventually(async () => assert.notEqual(await page.evaluate(() => navigator.clipboard.readText()), ""));
  await page.keyboard.press("Escape");
  return page.evaluate(() => navigator.clipboard.readText());
}

async function draw(page, rle) {
  for (const [x, y] of cellsOf(rle)) {
    await page.mouse.click(MIDDLE[0] + 16 * (x - 1), MIDDLE[1] + 16 * (y - 1));
  }
  await reaches(page, `* - generation 0, population ${cellsOf(rle).length} `);
}

async function reload(page) {
  await eventually(async () => assert(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })))));
  await page.reload();
}

inEachBrowser((test, hasWebGpu) => {
  const query = hasWebGpu ? "?engine=gpu" : "";

  test("what is drawn is zoomed, run, saved, and there again after a reload", async ({ page, site }) => {
    await page.goto(site + query + BLANK);
    await reaches(page, "population 0");
    await draw(page, R_PENTOMINO);
    await shows(page, cellsOf(R_PENTOMINO), 16);
    await page.mouse.move(...MIDDLE);
    await page.mouse.wheel(0, -200);
    await shows(page, cellsOf(R_PENTOMINO), 32);
    await reload(page);
    await reaches(page, "* - generation 0, population 5 ");
    await shows(page, cellsOf(R_PENTOMINO), 32);

    await page.keyboard.press("Enter");
    await reaches(page, "running");
    await page.waitForTimeout(500);
    await page.keyboard.press("Enter");
    await reaches(page, "generation");
    const generation = Number((await page.title()).match(/generation (\d+)/)[1]);
    assert(generation > 0);
    assert.deepEqual(cellsOf(await saved(page)), byGolly(R_PENTOMINO, generation));
    await enter(page, "g", "1103");
    await reaches(page, "generation 1,103, population 116 ");
    assert.deepEqual(cellsOf(await saved(page)), byGolly(R_PENTOMINO, 1103));
  });

  test("files come by paste, picker and drop, and keep their tabs", async ({ page, site }) => {
    // Chromium hands pickers over only some time after they are first listened for, and a key can overtake that.
    page.on("filechooser", () => {});
    await page.goto(site);
    await reaches(page, "running");
    await page.evaluate((text) => navigator.clipboard.writeText(text), R_PENTOMINO);
    await page.keyboard.press("Control+V");
    await reaches(page, "generation 0, population 5 ");
    await page.keyboard.press("Space");

    const [picker] = await Promise.all([page.waitForEvent("filechooser"), page.keyboard.press("Control+O")]);
    await picker.setFiles({ name: "<b>acorn.rle.gz", mimeType: "application/gzip", buffer: gzipSync(ACORN) });
    await reaches(page, "<b>acorn.rle.gz - generation 0, population 7 ");
    await enter(page, "g", "5206");
    await reaches(page, "population 633 ");
    assert.deepEqual(cellsOf(await saved(page)), byGolly(ACORN, 5206));

    await page.evaluate((text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "glider.rle"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, GLIDER);
    await reaches(page, "glider.rle - generation 0, population 5 ");
    await enter(page, "Control+P", "theme: paper");
    await eventually(async () => assert.notDeepEqual(cellsIn(await page.screenshot({ clip: { ...CLEAR, x: 0, width: 8 } }), 8), []));
    await reload(page);
    await reaches(page, "glider.rle - generation 0, population 5 ");
    assert.notDeepEqual(cellsIn(await page.screenshot({ clip: { ...CLEAR, x: 0, width: 8 } }), 8), []);
    await enter(page, "Control+P", "previous tab");
    await reaches(page, "generation 5,206, population 633 ");
    await enter(page, "Control+P", "previous tab");
    await reaches(page, "generation 1, population 6 ");
  });

  test("a shared link has the cells, the rule and the view, or a soup's seed", async ({ page, site, visitor }) => {
    const rle = R_PENTOMINO.replace("B3/", "B36/");
    await page.goto(site + query + linkTo(rle));
    await enter(page, "g", "7");
    await reaches(page, "generation 7,");
    await page.keyboard.press("8");
    await shows(page, byGolly(rle, 7), 8);
    const other = await visitor();
    await other.page.goto(await shared(page));
    await reaches(other.page, "generation 7,");
    await shows(other.page, byGolly(rle, 7), 8);
    await enter(other.page, "g", "60");
    await reaches(other.page, "generation 60,");
    assert.deepEqual(cellsOf(await saved(other.page)), byGolly(rle, 60));

    await page.goto(`${site}${query}#soup=7&rule=B3/S23:T96,64`);
    await reaches(page, "generation 0,");
    const soup = await saved(page);
    await enter(page, "g", "100");
    await reaches(page, "generation 100,");
    const link = await shared(page);
    assert.match(link, /#soup=7&.*generation=100&/);
    await other.page.goto(link);
    await reaches(other.page, "generation 100,");
    assert.deepEqual(cellsOf(await saved(other.page)), byGolly(soup, 100));
    assert.deepEqual(other.faults, []);
    await other.context.close();
  });

  test("a picture and a film are downloaded", async ({ page, site }) => {
    await page.goto(`${site}#name=r-pentomino`);
    await reaches(page, "population 5 ");
    const download = (button) => downloaded(page, () => page.mouse.click(...button).then(() => page.keyboard.press("Enter")));
    await page.mouse.click(...EXPORT.panel);
    const picture = await download(EXPORT.picture);
    assert.deepEqual([picture.name, cellsIn(picture.bytes, 16)], ["life.png", cellsOf(R_PENTOMINO)]);
    const film = await download(EXPORT.film);
    assert.deepEqual([film.name, film.bytes.toString("latin1", 0, 6)], ["life.gif", "GIF89a"]);
    assert.equal(film.bytes.toString("latin1").split("\x21\xf9\x04").length - 1, 100);
  });

  test("a lost device leaves the work as it was", async ({ page, site }) => {
    await page.goto(site + query + BLANK);
    await reaches(page, "population 0");
    await draw(page, GLIDER);
    await enter(page, "g", "2");
    await reaches(page, "generation 2,");
    const canvas = await page.$("canvas");
    await canvas.evaluate((canvas) => {
      canvas.getContext("webgpu")?.getConfiguration().device.destroy();
      canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context").loseContext();
    });
    await canvas.waitForElementState("hidden");
    await shows(page, byGolly(GLIDER, 2), 16);
    await enter(page, "g", "3");
    await reaches(page, "* - generation 3, population 5 ");
  });

  if (hasWebGpu) {
    return;
  }

  test("two pages keep their own tabs, and a third takes up those that are left", async ({ page, context, site }) => {
    await page.goto(site + BLANK);
    await reaches(page, "population 0");
    await draw(page, GLIDER);
    const second = await context.newPage();
    await second.goto(site + BLANK);
    await reaches(second, "population 0");
    await draw(second, ACORN);
    await enter(second, "Control+P", "next tab");
    await reload(second);
    await reaches(second, "population 7 ");
    await page.close();
    const third = await context.newPage();
    await third.goto(site);
    await reaches(third, "* - generation 0, population 5 ");
  });

  test("a bad link leaves a working window, and fetches nothing", async ({ page, site }) => {
    const name = `<img src="elsewhere.png">`;
    for (const fragment of ["#src=http://127.0.0.1:9/a.rle", "#pattern=H4sI", "#soup=1&size=1000000"]) {
      await page.goto(`${site}?${fragment.length}${fragment}`);
      await reaches(page, "untitled - running");
    }
    await page.goto(site + linkTo(`#N ${name}\n${GLIDER}`));
    await reaches(page, `${name} - generation 0, population 5 `);
  });

  test("on a phone a tap draws, a pinch zooms, and cells are whole pixels", async ({ page, context, site }) => {
    const clip = { x: 60, y: 300, width: 270, height: 300 };
    await page.goto(site + BLANK);
    await reaches(page, "population 0");
    for (const [x, y] of cellsOf(GLIDER)) {
      await page.touchscreen.tap(195 + 16 * x, PHONE_MIDDLE + 16 * y);
    }
    await reaches(page, "population 5 ");
    await shows(page, cellsOf(GLIDER), 32, clip);
    const session = await context.newCDPSession(page);
    const touch = (type, gap) => {
      const touchPoints = gap ? [-gap, gap].map((x, id) => ({ x: 195 + x, y: PHONE_MIDDLE, id })) : [];
      return session.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
    await touch("touchStart", 40);
    await touch("touchMove", 60);
    await touch("touchMove", 80);
    await touch("touchEnd");
    await shows(page, cellsOf(GLIDER), 64, clip);
    assert.match(await page.title(), /population 5 /);
  }, PHONE);
});
